"""Text whose columns are lined up with blanks, so that a cell may be empty or hold several words."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import groupby, pairwise

from msgspec import Struct

from reportgen.sources.kinds import is_comment, is_rule, is_value
from reportgen.sources.records import UNIT_SEPARATOR

_WORD = re.compile(r"\S+")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_FEWEST_LINES = 3
_MOST = 0.8

Span = tuple[int, int]


class Alignment(Struct, frozen=True, dict=True):
    spans: tuple[Span, ...]  # the character positions that each column's cells cover
    flush: bool  # every cell ends, or every cell starts, just where its name does
    has_phrases: bool  # some cells hold blanks, so that the number of words in a line proves nothing

    def separated(self, text: str) -> str:
        return "\n".join(UNIT_SEPARATOR.join(self._cells(line)) for line in text.split("\n"))

    @cached_property
    def _cuts(self) -> list[int]:
        return [(end + start) // 2 for (_, end), (start, _) in pairwise(self.spans)]

    def _cells(self, line: str) -> list[str]:
        words = line.split()
        if not words or words[0].startswith("#"):
            return [line.strip()]
        if len(words) == len(self.spans) and not self.has_phrases:
            return words
        labelled = len(words) == len(self.spans) + 1 and words[0].endswith(":") and not _is_running_text(line)
        if labelled and not any(map(is_value, words)):
            return words[1:]  # a label before the names
        line = line.rstrip().expandtabs()
        if _is_running_text(line) and not all(line[cut : cut + 1] in ("", " ") for cut in self._cuts):
            return words if len(words) == len(self.spans) else [line.strip()]
        if _is_running_text(line) and len(line) < self.spans[-1][0]:
            return [line.strip()]
        cells: list[list[str]] = [[] for _ in self.spans]
        for phrase in _PHRASE.finditer(line):
            # Words that one blank joins stay together, unless they reach into several columns.
            whole = sum(_overlap(phrase.span(), span) > 0 for span in self.spans) < 2
            for part in [phrase] if whole else _WORD.finditer(line, *phrase.span()):
                cells[self._column(part.span())].append(part[0])
        return [" ".join(cell) for cell in cells]

    def _column(self, span: Span) -> int:
        near = range(bisect_right(self._cuts, span[0]), bisect_right(self._cuts, span[1] - 1) + 1)
        return max(near, key=lambda at: _overlap(span, self.spans[at]))


def find_alignment(lines: list[str]) -> Alignment | None:
    """Columns are the stretches between positions that are blank in every line of the table."""
    lines = [line.rstrip().expandtabs() for line in lines if line.strip() and not is_comment([line])]
    lines = [line for line in lines if not is_rule([line])]
    tabular = [at for at, line in enumerate(lines) if not _is_running_text(line)]
    valued = [at for at in tabular if any(map(is_value, lines[at].split()))]
    records = valued if 2 * len(valued) > len(tabular) else tabular[1:]
    if len(records) < _FEWEST_LINES - 1 or not any("  " in lines[at] for at in tabular):
        return None

    # Details above the table and notes below it may be lined up too, in their own way. The longest run is the table.
    runs = [[at for _, at in run] for _, run in groupby(enumerate(records), lambda pair: pair[1] - pair[0])]
    run = max(runs, key=len)
    middle = [lines[at] for at in run[len(run) // 4 : len(run) - len(run) // 4]]
    spans = _joined(_covered(middle), middle)
    fitting = [at for at in run if not _bridges(lines[at], spans)]
    if len(fitting) < _MOST * len(run):
        return None
    if sum(not _bridges(lines[at], spans) for at in records) < (1 - _MOST) * len(lines):
        return None
    body = [lines[at] for at in fitting]
    top = next(at for at in records if at in run or _lies_within(lines[at], spans))
    top = max(top, fitting[0]) if top in run else top
    names = lines[top - 1] if top else ""
    body += [lines[at] for at in records if at not in run and _lies_within(lines[at], spans)]
    if flush := _flush_with_names(body, names):
        return _alignment(flush, body, flush=True)
    spans = _joined(_covered(body), body, names)
    if not _is_running_text(names):  # a column may be named, and still be empty this far
        unused = [name.span() for name in _PHRASE.finditer(names) if not name[0].endswith(":")]
        unused = [name for name in unused if all(_overlap(name, span) <= 0 for span in spans)]
        if len(_PHRASE.findall(names)) >= len(spans) + len(unused):
            spans = sorted([*spans, *unused])
    if len(spans) < 2 or (records is not valued and len(_PHRASE.findall(names)) != len(spans)):
        return None
    return _alignment(spans, body, flush=False)


def _alignment(spans: list[Span], lines: list[str], flush: bool) -> Alignment:
    has_phrases = any(" " in line[start:end].strip() for line in lines for start, end in spans)
    return Alignment(tuple(spans), flush, has_phrases)


def _flush_with_names(lines: list[str], names: str) -> list[Span]:
    """Programs that print tables align every column on the same side, and may leave only one blank between them."""
    if not names or any(map(is_value, names.split())):
        return []
    width = max(map(len, [names, *lines]))
    padded = [line.ljust(width) for line in (names, *lines)]
    if spans := _right_aligned(padded):
        return spans
    mirrored = _right_aligned([line[::-1] for line in padded])
    return [(width - end, width - start) for start, end in reversed(mirrored)]


def _right_aligned(lines: list[str]) -> list[Span]:
    """The first line has the names. One of several words ends where the cells below it do."""
    spans, start = [], 0
    for name in _WORD.finditer(lines[0]):
        end = name.end()
        cells = [line[start:end] for line in lines[1:] if line[start:end].strip()]
        if (
            cells
            and not any(cell.endswith(" ") for cell in cells)
            and not any(line[end : end + 1].strip() for line in lines)
        ):
            spans.append((start, end))
            start = end + 1
    complete = len(spans) > 1 and not any(line[start:].strip() for line in lines)
    one_each = not any("  " in line[slice(*span)].strip() for line in lines for span in spans)
    return spans if complete and one_each else []


def _is_running_text(line: str) -> bool:
    words = line.split()
    return "  " not in line.strip() and (len(words) < 2 or 2 * sum(map(is_value, words)) < len(words))


def _overlap(one: Span, other: Span) -> int:
    """Negative where they are apart."""
    return min(one[1], other[1]) - max(one[0], other[0])


def _covered(lines: list[str]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted({word.span() for line in lines for word in _WORD.finditer(line)}):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _lies_within(line: str, spans: list[Span]) -> bool:
    return all(sum(_overlap(word.span(), span) > 0 for span in spans) == 1 for word in _WORD.finditer(line))


def _bridges(line: str, spans: list[Span]) -> bool:
    return any(
        line[end - 1 : start + 1].count(" ") == 0 and len(line) > start for (_, end), (start, _) in pairwise(spans)
    )


def _joined(spans: list[Span], lines: list[str], names: str = "") -> list[Span]:
    """A single blank may also lie between the words of a cell."""
    joined = spans[:1]
    for start, end in spans[1:]:
        before = joined[-1]
        if start - before[1] == 1 and not _is_a_column((start, end), before, lines, names):
            joined[-1] = before[0], end
        else:
            joined.append((start, end))
    return joined


def _is_a_column(span: Span, before: Span, lines: list[str], names: str) -> bool:
    def holds_values(start: int, end: int) -> bool:
        return sum(is_value(line[start:end]) for line in lines) > _MOST * len(lines)

    if holds_values(*span) and holds_values(*before) and ":" not in lines[0][slice(*span)]:
        return True
    if names and not any(map(is_value, names.split())):
        own_name = any(before[1] <= word.start() < span[1] for word in _WORD.finditer(names))
        return own_name and bool(names[slice(*before)].strip()) and _is_mostly_filled(span, lines)
    return holds_values(*span) or holds_values(*before)


def _is_mostly_filled(span: Span, lines: list[str]) -> bool:
    return 2 * sum(bool(line[slice(*span)].strip()) for line in lines) > len(lines)
