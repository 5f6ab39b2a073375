"""Tables and their links, in columns from left to right. What would not stay legible is cut into several panels."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from reportgen.render.drawing import Drawing, fit, text_width

# At this size a panel fits a page of the PDF with text of 6.5 points.
_WIDEST, _MOST_ROWS = 680, 16
_LONGEST_NAME, _PADDING, _BOX, _GAP, _SPACE, _LANE, _MARGIN = 150, 8, 34, 38, 12, 2, 12
_MOST_LINKS = 28  # more lines than this cannot be followed by eye
_GAP_PER_LINK, _SWEEPS = 4, 4

Edge = tuple[str, str]  # a table and its parent


class Node(NamedTuple):
    """A table, or where `lane` is set, the place at which the links to it pass through that column."""

    table: str
    lane: int | None = None


class DiagramLayout:
    def __init__(self, edges: Collection[Edge], captions: Mapping[str, str]) -> None:
        self.edges, self.captions = edges, captions
        column = _columns(edges)
        self.routes = {edge: _route(*edge, column) for edge in edges if edge[0] != edge[1]}
        self.columns: list[list[Node]] = [[] for _ in range(max(column.values()) + 1)]
        for node in dict.fromkeys([*map(Node, column), *(node for route in self.routes.values() for node in route)]):
            self.columns[column[node.table] if node.lane is None else node.lane].append(node)
        self.widths = [max(map(self._width, nodes), default=0) for nodes in self.columns]
        gaps = len(self.columns) - 1
        # Many lines need room to be told apart. Few stay narrow, for a phone.
        room = (_WIDEST - sum(self.widths) - 2) // max(gaps, 1)
        self.gap = max(min(_GAP_PER_LINK * len(edges), room), _GAP)
        self.width = sum(self.widths) + self.gap * gaps + 2
        self.height = max(map(_stack_height, self.columns)) + 2 * _MARGIN

    @property
    def is_legible(self) -> bool:
        is_short = self.height <= _MOST_ROWS * (_BOX + _SPACE) + 2 * _MARGIN
        return is_short and self.width <= _WIDEST and len(self.edges) <= _MOST_LINKS

    def _width(self, node: Node) -> float:
        texts = (fit(node.table, _LONGEST_NAME), self.captions[node.table])
        return max(map(text_width, texts)) + 2 * _PADDING if node.lane is None else 0

    def _heights(self) -> dict[Node, float]:
        """Each column in turn is sorted by where its neighbours are, which leaves few crossings."""
        neighbours = defaultdict(list)
        for route in self.routes.values():
            for first, second in pairwise(route):
                neighbours[first].append(second)
                neighbours[second].append(first)
        ys: dict[Node, float] = {}
        for nodes in self.columns:
            ys |= self._stacked(nodes, dict.fromkeys(nodes, self.height / 2))
        for nodes in [*self.columns[1:], *self.columns[-2::-1]] * _SWEEPS:
            wanted = {node: fmean([ys[other] for other in neighbours[node]] or [ys[node]]) for node in nodes}
            nodes.sort(key=wanted.__getitem__)
            ys |= self._stacked(nodes, wanted)
        return ys

    def _stacked(self, nodes: list[Node], wanted: Mapping[Node, float]) -> dict[Node, float]:
        """As near to the wanted heights as room allows: neighbours that would collide move as one run."""
        runs: list[list[float]] = []  # for each node of a run, where it would have the column start
        offsets = [_stack_height(nodes[: at + 1]) - _tall(node) / 2 for at, node in enumerate(nodes)]
        for node, offset in zip(nodes, offsets, strict=True):
            runs.append([wanted[node] - offset])
            while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
                runs[-2:] = [runs[-2] + runs[-1]]
        lowest = self.height - _MARGIN - _stack_height(nodes)
        starts = [min(max(fmean(run), _MARGIN), lowest) for run in runs for _ in run]
        return {node: start + offset for node, start, offset in zip(nodes, starts, offsets, strict=True)}

    def svg(self, styles: Mapping[Edge, str]) -> str:
        ys, sides, left = self._heights(), {}, 1.0
        drawing = Drawing("Diagram of the links, which are also listed in a table", self.height, self.width)
        for nodes, width in zip(self.columns, self.widths, strict=True):
            for node in nodes:
                sides[node] = left, left + width
                if node.lane is None:
                    for style in ("fill s0 o1", "stroke s0"):
                        drawing.rect(style, left, ys[node] - _BOX / 2, width, _BOX)
                    drawing.text(fit(node.table, _LONGEST_NAME), left + width / 2, ys[node] - 2, "middle ink")
                    drawing.text(self.captions[node.table], left + width / 2, ys[node] + 11, "middle")
            left += width + self.gap
        # Warnings last, so that they lie on top where links share a lane.
        for edge in sorted(self.edges, key=lambda edge: styles[edge] != "grey"):
            line, head = drawing.paths[f"stroke {styles[edge]}"], drawing.paths[f"fill {styles[edge]}"]
            if route := self.routes.get(edge):
                way = 1 if sides[route[0]] < sides[route[-1]] else -1
                for first, second in pairwise(route):
                    (enter, leave), (end, _) = sides[first][::way], sides[second][::way]
                    start, middle = leave if first.lane is None else enter, (leave + end) / 2 - 3 * way
                    line.append(
                        f"M{start:.0f} {ys[first]:.0f}H{leave:.0f}C{middle:.0f} {ys[first]:.0f} {middle:.0f} "
                        f"{ys[second]:.0f} {end - 6 * way:.0f} {ys[second]:.0f}H{end:.0f}"
                    )
                head.append(f"M{end:.0f} {ys[route[-1]]:.0f}l{-7 * way} -3.5v7z")
            else:
                x, y = sides[Node(edge[0])][1] - 30, ys[Node(edge[0])] - _BOX / 2
                line.append(f"M{x:.0f} {y:.0f}c0 -13 20 -13 20 -3")
                head.append(f"M{x + 20:.0f} {y:.0f}l-4 -6h7z")
        # A page may stretch it to fit, and scrolls it rather than make the text too small.
        sizes = f"width:100%;height:auto;min-width:{0.76 * self.width:.0f}px;max-width:{1.3 * self.width:.0f}px"
        return drawing.svg().replace(" role=", f' style="{sizes}" role=', 1)


def panels(edges: Sequence[Edge], captions: Mapping[str, str]) -> list[DiagramLayout]:
    """Each link is in one panel, with the table's other links where they fit. A table may be in several."""
    waiting: dict[str, list[Edge]] = defaultdict(list)
    for edge in dict.fromkeys(edges):
        waiting[edge[0]].append(edge)
    groups = [own[start : start + _MOST_ROWS] for own in waiting.values() for start in range(0, len(own), _MOST_ROWS)]
    done: list[DiagramLayout] = []
    while groups:
        layout = DiagramLayout(groups.pop(0), captions)
        refused: list[list[Edge]] = []
        while groups and len(refused) < _MOST_ROWS:
            drawn = {table for edge in layout.edges for table in edge}
            group = max(groups, key=lambda group: len(drawn & {table for edge in group for table in edge}))
            groups.remove(group)
            if (larger := DiagramLayout([*layout.edges, *group], captions)).is_legible:
                layout = larger
            else:
                refused.append(group)
        done.append(layout)
        groups[:0] = refused
    return done


def _columns(edges: Collection[Edge]) -> dict[str, int]:
    """A table stands left of its parents, and as near to them as it can. A link that closes a circle runs back."""
    parents: dict[str, list[str]] = {table: [] for edge in edges for table in edge}
    for table, parent in edges:
        parents[table].append(parent)
    depth: dict[str, int] = {}

    def visit(table: str, path: set[str]) -> int:
        if table not in depth:
            above = (visit(parent, path | {table}) for parent in parents[table] if parent not in path | {table})
            depth[table] = max(above, default=-1) + 1
        return depth[table]

    deepest = max(visit(table, set()) for table in parents)
    column = {table: deepest - depth[table] for table in parents}
    for table in sorted(column, key=column.__getitem__):
        children = [column[child] for child, parent in edges if parent == table != child]
        if children and max(children) < column[table]:
            column[table] = max(children) + 1
    return column


def _route(table: str, parent: str, column: Mapping[str, int]) -> list[Node]:
    way = 1 if column[table] < column[parent] else -1
    lanes = range(column[table] + way, column[parent], way)
    return [Node(table), *(Node(parent, lane) for lane in lanes), Node(parent)]


def _tall(node: Node) -> int:
    return _BOX if node.lane is None else _LANE


def _stack_height(nodes: Sequence[Node]) -> int:
    return sum(_tall(node) + _SPACE for node in nodes) - _SPACE
