"""What the report says about the clusters."""

import numpy as np

from reportgen import wording
from reportgen.clusters.partition import Partition
from reportgen.report.clusters import Curves, Structure
from reportgen.table.column import Column, names_of


def summary(k: int, structure: Structure, leading: list[Column], repeated: Column | None) -> str:
    along = wording.names(names_of(leading))
    if k == 1:
        return "All rows are in one cluster, as asked."
    verdict = {
        "clear": f"The rows fall into {k} clearly separate groups, which differ most in {along}.",
        "partial": f"The rows form {k} clusters that are only partly separate, and differ most in {along}.",
        "none": f"No real structure was found: the {k} clusters are slices of one cloud, cut mainly along {along}.",
        "untested": f"The {k} clusters differ most in {along}, but are too small to tell whether they are real.",
    }[structure]
    return f"{verdict} They largely repeat {wording.quoted(repeated.name)}." if repeated else verdict


def method_notes(found: Partition, curves: Curves | None, structure: Structure) -> list[str]:
    options, features = found.space.options, found.space.features
    columns = names_of(features.columns)
    scaling = (
        "each standardised" if options.scale == "standard" else "in their own units, so that the widest counts most"
    )
    notes = [f"Distances use {wording.plural(len(columns), 'variable')}, {scaling}: {wording.names(columns, 8)}."]
    if options.target:
        notes.append(f"The target, {wording.quoted(options.target)}, took no part.")
    notes += features.notes
    if found.space.by_means:
        start = "from the centres given" if options.centers else "keeping the best of several k-means++ starts"
        notes.append(f"The method is k-means, {start}.")
    else:
        notes.append(
            f"A mean does not minimise {options.distance.capitalize()} distance, so the method is k-medoids (PAM). "
            "A medoid is a real row, so the centres shown are the means of each cluster's members."
        )
    if curves:
        peak = int(np.nanargmax(np.array(curves.silhouette, float))) + 1
        choice = "The number of clusters was given"
        if not isinstance(options.clusters, int):
            choice = f"The report uses {curves.best}"
            if curves.best not in (peak, curves.elbow):
                choice += ", which better follows the gaps between the rows and avoids tiny clusters"
        notes.append(
            f"Among 2 to {curves.k[-1]} clusters, the silhouette peaks at {peak} "
            f"and the elbow is at {curves.elbow}. {choice}."
        )
    if structure != "untested":
        notes.append("Clusters count as separate where the rows thin out along the line between their centres.")
    return notes
