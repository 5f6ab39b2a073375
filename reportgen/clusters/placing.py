"""Give any row of the table its cluster."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyse.rows import Rows
from reportgen.clusters.partition import Partition
from reportgen.scan.sampling import ROW


@dataclass
class Placement:
    clusters: np.ndarray  # from 0; −1 for a row that has none of the variables
    reach: np.ndarray  # the distance to that centre
    outlying: np.ndarray
    points: np.ndarray


@dataclass
class Placer:
    found: Partition
    strays: np.ndarray  # the source positions of the rows that were set aside or are in a cluster of one or two

    def place(self, rows: Rows) -> Placement:
        space = self.found.space
        with np.errstate(all="ignore"):
            points = space.scaled(space.features.values(rows))
            clusters, reach = space.nearest(points, self.found.centres)
        outlying = (reach > self.found.fences[clusters]) | np.isin(rows.frame[ROW].to_numpy(), self.strays)
        return Placement(clusters, reach, outlying, points)
