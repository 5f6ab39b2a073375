"""Sheets and files are often named after people, or after what a private column holds."""

from collections.abc import Sequence

from reportgen.links.keys import among
from reportgen.links.outlines import Outline
from reportgen.meaning.mentions import mentions_person
from reportgen.options import Options


def public_names(names: Sequence[str], outlines: Sequence[Outline], options: Options) -> dict[str, str]:
    """What the report calls each table. --show keeps a name."""
    fields = [field for outline in outlines for field in outline.fields.values()]
    personal = set(filter(mentions_person, names))
    held = set[str]().union(*(among(names, field.key) for field in fields if field.personal))
    # Sales and Parks are surnames too, so a plain word counts only where many tables are named that way.
    is_habit = len(held) >= max(2, len(names) / 3)
    personal |= {name for name in held if is_habit or not name.isalpha()}
    # A table called Bill, with a column bill_id, is named after its rows.
    personal -= {field.key.table for field in fields if field.name.is_key and field.name.stem == field.name.table}
    personal -= set(options.show)
    return {
        name: f"(table {place})" if name in personal else name for place, name in enumerate(dict.fromkeys(names), 1)
    }
