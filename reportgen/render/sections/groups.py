"""The groups of --by, side by side."""

from reportgen import wording
from reportgen.render.charts import figure
from reportgen.render.document import Block, Cell, Gallery, Heading, Section, Table, Text
from reportgen.report.charts import Boxes
from reportgen.report.profile import Profile


def groups(profile: Profile) -> Section | None:
    if (grouping := profile.groups) is None:
        return None
    by, rows = wording.shorten(grouping.by, 40), profile.dataset.rows
    sizes: list[list[str | Cell]] = [
        [
            wording.shorten(group.value),
            f"{group.rows:,}",
            Cell(wording.percent(group.rows / rows), bar=group.rows / rows),
        ]
        for group in grouping.groups
    ]
    blocks: list[Block] = [Table([by, "Rows", "Share"], sizes)]
    blocks += [Text(grouping.note, "note")] if grouping.note else []
    for name in dict.fromkeys(name for group in grouping.groups for name in group.boxes):
        shown = [group for group in grouping.groups if name in group.boxes]
        boxes = [group.boxes[name] for group in shown]
        spread = max(box.max for box in boxes) - min(box.min for box in boxes)
        chart = Boxes(title=f"{wording.shorten(name)} by {by}", axis=name, labels=[g.value for g in shown], boxes=boxes)
        centres = [
            [
                wording.shorten(group.value),
                *(wording.number(v, 4, spread=spread) for v in (group.means[name], box.median)),
            ]
            for group, box in zip(shown, boxes, strict=True)
        ]
        blocks += [Heading(wording.shorten(name)), Gallery([figure(chart), Table([by, "Mean", "Median"], centres)])]
    for name in dict.fromkeys(name for group in grouping.groups for name in group.levels):
        shown = [group for group in grouping.groups if any(group.levels.get(name, {}).values())]
        cross = [[wording.shorten(group.value), *_shares(group.levels[name])] for group in shown]
        if shown:
            headers = [by, *(wording.shorten(level, 24) for level in shown[0].levels[name])]
            blocks += [Heading(wording.shorten(name)), Table(headers, cross, "Rows, and their share of the group")]
    return Section("groups", f"By {by}", blocks)


def _shares(counts: dict[str, int]) -> list[str | Cell]:
    total = sum(counts.values())
    return [Cell(f"{count:,} ({wording.percent(count / total)})", bar=count / total) for count in counts.values()]
