"""Print docs/kinds.md from the registry of findings. Run by `make kinds`."""

import pkgutil
from importlib import import_module

import reportgen
from reportgen.findings.evidence import Evidence
from reportgen.findings.kinds import FAMILIES

INTRODUCTION = """# Kinds of finding

Each kind of [finding](findings.md) lists the types of its `evidence`, and when each is raised. A finding gives way to
another that explains it. `make kinds` writes this page.
"""


def evidence_types() -> list[type[Evidence]]:
    for package in ("findings", "models", "clusters", "comparison", "links"):
        for module in pkgutil.walk_packages([f"{reportgen.__path__[0]}/{package}"], f"reportgen.{package}."):
            import_module(module.name)
    found, waiting = [], [Evidence]
    while waiting:
        found += (children := waiting.pop().__subclasses__())
        waiting += children
    ours = [each for each in found if each.__module__.startswith("reportgen.") and "raised_when" in vars(each)]
    return sorted(ours, key=lambda each: each.__name__)


def page() -> str:
    types, lines = evidence_types(), [INTRODUCTION]
    lifted = [each for each in types if each.__name__ == "Lifted"]  # one for each kind, with the same text
    types = [each for each in types if each not in lifted]
    for family, kinds in FAMILIES.items():
        lines.append(f"## {family}\n")
        for kind in kinds:
            told = (f"*{each.__name__}.* {each.raised_when}" for each in types if each.kind == kind)
            lines.append(f"**`{kind}`**<br>{'<br>'.join(told)}\n".replace("<br>", "<br>\n"))
    kinds = ", ".join(f"`{each.kind}`" for each in lifted)
    return "\n".join([*lines, f"## Carried over\n\n{lifted[0].raised_when} This goes for {kinds}.\n"])


if __name__ == "__main__":
    print(page(), end="")
