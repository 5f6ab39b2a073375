"""Raw rows, where they were asked for, and how the report was made."""

from reportgen import wording
from reportgen.render.document import Block, Bullets, Heading, Section, Table, Text
from reportgen.report.profile import Dataset, Profile


def raw_rows(profile: Profile) -> Section | None:
    if (raw := profile.raw_rows) is None:
        return None
    headers = [wording.shorten(name, 40) for name in raw.columns]
    blocks: list[Block] = [Text("These rows are shown as they are, private columns included.", "warning")]
    for title, rows in {"First rows": raw.head, "Last rows": raw.tail, "Random rows": raw.random}.items():
        cells = [[wording.shorten(cell or "") for cell in row] for row in rows]
        blocks += [Table(headers, cells, title, len(headers))] if rows else []
    return Section("rows", "Sample rows", blocks)


def dataset_notes(data: Dataset, prefix: str = "") -> list[Block]:
    lists = {
        "How the table was read": data.notes,
        "Filters and overrides": data.settings,
        "Sampled, approximated or skipped": data.limits or ["Nothing: every figure uses every row."],
        "Lost to a fault in reportgen": data.failures,
    }
    return headed_lists({prefix + title: items for title, items in lists.items()})


def headed_lists(lists: dict[str, list[str]]) -> list[Block]:
    return [block for title, items in lists.items() if items for block in (Heading(title), Bullets(items))]


def about(profile: Profile) -> Section:
    definitions = (
        "Statistics cover the finite values, as pandas and R define them. Whiskers reach the last values within "
        "1.5 IQR of a box. Values beyond them are outliers, and take a second colour beyond 3 IQR. Where the IQR is "
        "zero, no value counts as an outlier. "
        f"Made by reportgen with seed {profile.dataset.seed}."
    )
    return Section("about", "About this report", [*dataset_notes(profile.dataset), Text(definitions, "note")])
