"""The command line. Its options are made from the declarations in `options`."""

import atexit
import gc
import os
import re
import shutil
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, TextIO, cast, get_origin

import click
import msgspec

from reportgen import api, output, wording
from reportgen.errors import InputError
from reportgen.options import Options, Presentation, flag, gather
from reportgen.progress import Progress, progress_bar, silent
from reportgen.render import terminal


def _declared(names: tuple[str, ...]) -> Iterator[click.Option]:
    for field in msgspec.structs.fields(Options):
        if field.name not in names:
            continue
        kind, about = field.type.__origin__, field.type.__metadata__[-1]
        metavar, opposite = about.extra["metavar"], about.extra.get("opposite")
        if kind is bool or opposite:
            spelling = flag(field.name) + (f"/--{opposite}" if opposite else "")
            yield click.Option([spelling], is_flag=True, default=None, help=about.description)
        elif metavar:
            repeated = get_origin(kind) in (tuple, dict)
            callback = _splitter(get_origin(kind) is dict, about.extra.get("commas", False)) if repeated else None
            yield click.Option(
                [flag(field.name)], metavar=metavar, multiple=repeated, callback=callback, help=about.description
            )


def _splitter(named: bool, commas: bool) -> Callable[[click.Context, click.Parameter, tuple[str, ...]], object]:
    def items(text: str) -> list[str]:
        import csv

        try:
            return next(csv.reader([text], skipinitialspace=True)) if commas else [text]
        except csv.Error:
            raise InputError(
                "A list holds a line break. Separate names by commas, or put the name in double quotes."
            ) from None

    def split(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
        if not named:
            return [item for text in given for item in items(text)] or None
        pairs = {}
        for text in given:
            # An expression may hold "=", and so may the name of a column that exists.
            name, equals, value = text.partition("=") if option.name == "derive" else text.rpartition("=")
            if not equals or not name:
                raise InputError(f"{option.opts[0]}: write {text!r} as {option.metavar}.")
            pairs[name.strip()] = items(value) if commas else value.strip()
        return pairs or None

    return split


def _command(*arguments: str, options: tuple[str, ...]) -> Callable[[Callable[..., int]], click.Command]:
    parameters = [
        *(
            click.Argument([argument], nargs=-1 if argument == "sources" else 1, required=True)
            for argument in arguments
        ),
        click.Option(["-o", "--output"], metavar="OUT", multiple=True, help="A .html, .pdf or .json file; repeatable."),
        click.Option(["--open", "launch"], is_flag=True, help="Open the first output when it is written."),
        click.Option(["--config"], metavar="FILE.toml", help="Read options from a file."),
        *_declared(options),
    ]
    return commands.command(params=parameters)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="reportgen-eda", prog_name="reportgen")
def commands() -> None:
    """Turn any table into a report: what is in it, what is wrong with it, and what to do before modelling."""


@_command("source", options=Options.__struct_fields__)
def profile(source: str, **given: Any) -> int:
    """Report on SOURCE: a file, a folder or pattern of like files, a database URL, or - for standard input."""
    return _run([source], "report", given, partial(api.run_profile, source, recallable=False))


@_command("base", "other", options=tuple(name for name in Options.__struct_fields__ if name not in api.PROFILE_ONLY))
def compare(base: str, other: str, **given: Any) -> int:
    """Say what changed from BASE to OTHER. Each is a table, or a report saved as .json."""
    return _run([base, other], "comparison", given, partial(api.run_compare, base, other))


@_command("sources", options=api.CATALOG_OPTIONS)
def catalog(sources: tuple[str, ...], **given: Any) -> int:
    """Report on related tables and how they join. SOURCES are folders, files, workbooks, zips or databases."""
    return _run(list(sources), "catalog", given, partial(api.run_catalog, sources))


@_command("saved", options=(*Presentation.__struct_fields__, "fail_on", "quiet"))
def render(saved: str, **given: Any) -> int:
    """Turn a SAVED .json report into HTML or PDF, without the data."""
    return _run([saved], "report", given, lambda options, _: api.run_load(saved, options))


def _run(
    inputs: list[str],
    noun: str,
    given: dict[str, Any],
    make: Callable[[Options, Progress], api.Report | api.Comparison | api.Catalog],
) -> int:
    paths = [Path(os.path.expanduser(path)) for path in given.pop("output")]
    launch, config = given.pop("launch"), given.pop("config")
    options = gather({name: value for name, value in given.items() if value is not None}, config)
    is_unnamed = noun == "catalog" and (len(inputs) > 1 or "://" in inputs[0])
    paths = paths or [Path(f"{'tables' if is_unnamed else _stem(inputs[-1], options)}.{noun}.html")]
    for path in paths:
        output.check_output(path, inputs)
    if options.logo:
        from reportgen.render.logo import load_logo

        load_logo(options.logo)  # refused now rather than after the scan
    is_watched = sys.stderr is not None and sys.stderr.isatty() and not options.quiet
    with progress_bar() if is_watched else nullcontext(silent) as progress:
        try:
            report = make(options, progress)
        except BrokenPipeError as error:  # click would take it for a reader that has left
            raise InputError("The connection to the source was lost. Run again.") from error
        progress("Writing", 0, None)
        for path in paths:
            report.save(path)
    if not options.quiet:
        _print(terminal.summary(report.data, min(shutil.get_terminal_size((120, 24)).columns, 120)))
        for written in [*paths, *filter(None, [options.script, options.flags, options.cells, options.draft_rules])]:
            _print(f"Wrote {wording.visible(str(written))}")
    if launch:
        import webbrowser

        webbrowser.open(paths[0].absolute().as_uri())
    findings = report.data.every_finding if isinstance(report, api.Catalog) else report.findings
    if options.fail_on == "rules":
        checked = report.other if isinstance(report, api.Comparison) else report
        if isinstance(checked, api.Catalog) or not checked.data.rules:
            raise InputError("--fail-on rules: no rule was checked. Give --config a file with a [rules] table.")
        if count := sum(finding.kind == "broken_rule" for finding in report.findings):
            _complain(f"Failed: {wording.plural(count, 'rule is', 'rules are')} broken.")
            return 1
    elif options.fail_on and (count := sum(finding.reaches(options.fail_on) for finding in findings)):
        _complain(f"Failed: {wording.plural(count, 'finding')} of severity {options.fail_on} or above.")
        return 1
    return 0


def _print(text: str) -> None:
    try:
        click.echo(text)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        _discard(sys.stdout)
    except OSError as error:
        _discard(sys.stdout)
        raise InputError(f"The report is written, but cannot be summarised ({error.strerror}). Use --quiet.") from None


def _complain(text: str) -> None:
    try:
        click.echo(text, err=True)
    except OSError:  # the exit status must speak alone
        _discard(sys.stderr)


def _discard(stream: TextIO | None) -> None:
    """Python would try to write the rest as it exits, and then change the status."""
    if stream is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _stem(source: str, options: Options) -> str:
    source = output.local_path(source) if source.lower().startswith("file:") else source
    if "://" in source or (options.spark and options.table):  # a URL may hold a password
        name = options.table or "query"
    else:
        name = "stdin" if source == "-" else Path(source).absolute().name
        name = re.sub(r"(?i)(\.report|\.catalog)?(\.\w{1,8})?(\.(gz|bz2|xz|zst|zip))?$", "", name, count=1)
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).strip("_") or "table"


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # so that no others are even started
    # With fewer pools, and no freed pages held in reserve, Polars' allocator takes a sixth less memory.
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"narenas:{max((os.cpu_count() or 1) // 2, 1)},muzzy_decay_ms:0")
    gc.set_threshold(1_000_000)  # collecting garbage would only slow the imports
    warnings.showwarning = lambda message, *_: _complain(f"Warning: {wording.visible(str(message))}")
    if sys.stdout is not None:
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = 130
    atexit.register(lambda: _leave(status))  # before any library's, so that it runs after them
    status = _status()
    sys.exit(status)


def _leave(status: int) -> None:
    """Taking every module and object apart would add a twentieth to a small report's time."""
    with suppress(AttributeError, OSError):
        sys.stdout.flush()
    os._exit(status)


def _status() -> int:
    """1 belongs to --fail-on, so nothing else may end with it, as Python and click would."""
    try:
        # On Windows, click would turn a quoted pattern into many arguments.
        return commands.main(prog_name="reportgen", standalone_mode=False, windows_expand_args=False)
    except SystemExit as ending:
        if ending.code != 1:  # which is how click ends when nobody reads its help
            return cast(int, ending.code)
    except click.exceptions.NoArgsIsHelpError as error:
        _complain(error.format_message())
    except click.ClickException as error:
        _complain(f"Error: {wording.visible(error.format_message())} See --help.")
    except InputError as error:
        _complain(f"Error: {wording.visible(str(error))}")
    except OSError as error:
        _discard(sys.stdout)
        cause = wording.visible(error.strerror or str(error))
        _complain(f"Error: {cause}. Check the space and permissions for the output and for temporary files.")
    except MemoryError:
        _complain("Error: There is not enough memory. Lower --memory, or choose fewer --columns.")
    except (click.Abort, KeyboardInterrupt):
        _complain("Interrupted.")
        return 130
    except BaseException:  # a panic in Rust is no Exception
        import traceback

        _complain(f"{traceback.format_exc()}This is a fault in reportgen. Please report it.")
        return 3
    return 2
