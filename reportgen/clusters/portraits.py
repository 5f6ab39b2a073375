"""What sets each cluster apart, in numbers, words and pictures."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from msgspec.structs import replace
from sklearn.decomposition import PCA

from reportgen import wording
from reportgen.analyse.pair_plot import MOST_COLUMNS, pair_plot
from reportgen.clusters.members import Members
from reportgen.clusters.namesakes import Namesake
from reportgen.clusters.partition import Partition
from reportgen.report.charts import Distribution
from reportgen.report.clusters import Map
from reportgen.report.events import sentence_case
from reportgen.report.pair_plot import PairPlot
from reportgen.stats.bins import bin_counts, drawn_range, grid, histogram
from reportgen.stats.groups import crosstab
from reportgen.table.column import Column
from reportgen.table.rows import Rows

_MOST_TRAITS = 3
_NOTABLE = 0.4  # standard deviations from the overall mean
_NOTABLE_SHARE = 0.2  # above a level's overall share
_ALIKE = 0.9
_LEAST_DRAWN = 0.05  # of a variable's variance must lie between the clusters


@dataclass(eq=False)
class Portraits:
    members: Members
    sample: Rows
    categories: list[Column]
    namesakes: list[Namesake | None]

    @property
    def found(self) -> Partition:
        return self.members.found

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.found.space.features.used]

    @cached_property
    def titles(self) -> list[str]:
        return [f"Cluster {number + 1}" for number in range(self.found.k)]

    @cached_property
    def _drawn(self) -> list[np.ndarray]:
        """Each cluster's fitted rows."""
        return [(self.found.labels == cluster) & ~hidden for cluster, hidden in enumerate(self.members.concealed)]

    @cached_property
    def _deviations(self) -> np.ndarray:
        """Of each cluster's mean from the overall one, in standard deviations."""
        space = self.found.space
        return np.where(space.varies, self.found.averages(space.points) / space.points.std(axis=0), 0)

    @cached_property
    def explained(self) -> np.ndarray:
        return self.found.sizes @ self._deviations**2 / len(self.found.space)

    @property
    def telling(self) -> list[int]:
        """The features, from the one that differs most between clusters."""
        return np.argsort(-self.explained.round(9), kind="stable").tolist()

    @property
    def leading(self) -> list[Column]:
        telling = (at for at in self.telling if self.explained[at] >= self.explained.max() / 2)
        return list(dict.fromkeys(self.found.space.features.used[at].column for at in telling))[:_MOST_TRAITS]

    def description(self, cluster: int) -> str:
        """The fitted rows choose what is told, and the figures are those of all members."""
        if not self.members.described[cluster]:
            return "Too few rows to describe."
        traits, sentences = self._traits(cluster), []
        if text := wording.listing(traits):
            sentences.append(f"{sentence_case(text)}.")
        if namesake := self.namesakes[cluster]:
            sentences.append(namesake.sentence(self.members.rows.scope.noun))
        else:
            levels = self._levels[cluster][: 1 if traits else _MOST_TRAITS]
            sentences += [self._level(cluster, column, level) for column, level in levels]
        return " ".join(sentences) or "Near the overall average on every variable."

    def _traits(self, cluster: int) -> list[str]:
        space, deviations, traits = self.found.space, self._deviations[cluster], list[str]()
        for at in np.argsort(-np.abs(deviations).round(9), kind="stable"):
            deviation, column = deviations[at], space.features.used[at].column
            if abs(deviation) < _NOTABLE or len(traits) == _MOST_TRAITS:
                break
            mean, overall = self.members.means[cluster, at], self.members.overall[at]
            # An outlier can drag the overall mean to the other side.
            if (column.is_categorical and not space.options.centers) or (mean - overall) * deviation <= 0:
                continue
            spell = partial(wording.number, spread=abs(mean - overall), grouped=column.role != "year")
            figures = f"{spell(mean)} against {spell(overall)}{'' if traits else ' overall'}"
            ordinary = self.members.ordinary_means[cluster, at]
            if abs(mean - ordinary) >= _NOTABLE * space.values[:, at].std():
                figures += f"; {spell(ordinary)} without its outliers"
            degree = "high" if deviation > 0 else "low"
            traits.append(f"{'very ' if abs(deviation) >= 2 else ''}{degree} {wording.quoted(column.name)} ({figures})")
        return traits

    @cached_property
    def _levels(self) -> list[list[tuple[Column, int]]]:
        """For each cluster, the levels that it has far more of than the table, most telling first."""
        found: list[dict[tuple[Column, int], float]] = [{} for _ in range(self.found.k)]
        sizes = np.maximum(self.found.sizes, 1)
        for column in self.categories:
            codes = self.sample.codes(column)[self.found.space.positions]
            counts = crosstab(self.found.labels, codes + 1, (self.found.k, column.levels.height + 1))[:, 1:]
            if column.withheld:
                counts[:, column.is_withheld(column.levels["value"]).to_numpy()] = 0
            usual = counts.sum(axis=0) / len(codes)
            excess = counts / sizes[:, None] - usual
            for cluster, level in enumerate(excess.argmax(axis=1).tolist()):
                chance = 3 * np.sqrt(usual[level] * (1 - usual[level]) * (1 / sizes[cluster] - 1 / len(codes)))
                is_notable = excess[cluster, level] >= max(_NOTABLE_SHARE, chance)
                if is_notable and counts[cluster, level] >= column.fewest_rows:
                    found[cluster][column, level] = excess[cluster, level]
        return [sorted(levels, key=levels.__getitem__, reverse=True) for levels in found]

    def _level(self, cluster: int, column: Column, level: int) -> str:
        counts, rows = self.members.by_level(column)[:, level + 1], self.members.rows
        share, usual = counts[cluster + 1] / self.members.sizes[cluster], counts.sum() / len(rows)
        return (
            f"{wording.quoted(column.name)} is {wording.quoted(column.labels(level + 1)[level])} in "
            f"{wording.percent(share)} of its {rows.scope.noun}s ({wording.percent(usual)} overall)."
        )

    def map(self) -> Map | None:
        space = self.found.space
        if len(self.names) < 2:
            return None
        plane, (x, y), explained, loaded_by = space.values, self.names[:2], [], []
        if len(self.names) > 2:
            components = PCA(2, random_state=space.options.seed).fit(space.points)
            plane, (x, y) = components.transform(space.points), ("Component 1", "Component 2")
            explained = components.explained_variance_ratio_.tolist()
            for weights in np.abs(components.components_):
                heaviest = np.argsort(-weights.round(9), kind="stable")[:_MOST_TRAITS]
                loaded_by.append([self.names[at] for at in heaviest if weights[at] >= weights.max() / 2])
        ranges = drawn_range(plane[:, 0]), drawn_range(plane[:, 1])
        middles = self.found.averages(plane).tolist()
        return Map(
            x=x,
            y=y,
            grids=[grid(plane[some, 0], plane[some, 1], ranges=ranges, shape=(48, 30)) for some in self._drawn],
            centers=[(x, y) if shown else None for (x, y), shown in zip(middles, self.members.described, strict=True)],
            explained=explained,
            loaded_by=loaded_by,
        )

    def histogram(self) -> Distribution | None:
        if len(self.names) > 1:
            return None
        values = self.found.space.values[:, 0]
        bins = histogram(*np.unique(values, return_counts=True))
        histograms = [
            replace(bins, counts=bin_counts(*np.unique(values[some], return_counts=True), bins.edges))
            for some in self._drawn
        ]
        return Distribution(
            title="Where each cluster lies", axis=self.names[0], histograms=histograms, names=self.titles
        )

    def pair_plot(self) -> PairPlot | None:
        """Of the most telling variables, passing over those that repeat one already chosen."""
        space, chosen = self.found.space, list[int]()
        if len(self.names) <= 2:
            return None
        numbers = [at for at in self.telling[:50] if space.features.used[at].column.is_numeric and space.varies[at]]
        for position in numbers:
            if len(chosen) == MOST_COLUMNS or (len(chosen) >= 2 and self.explained[position] < _LEAST_DRAWN):
                break
            correlations = np.corrcoef(space.points[:, [position, *chosen]].T)
            if not chosen or len(self.names) <= MOST_COLUMNS or np.abs(correlations[0, 1:]).max() < _ALIKE:
                chosen.append(position)
        codes = np.full(len(self.sample), -1)
        codes[space.positions] = np.where(self.members.concealed[self.found.labels], -1, self.found.labels)
        return pair_plot(self.sample, [space.features.used[at].column for at in chosen], codes, self.titles)
