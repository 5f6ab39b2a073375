"""One line on each term of art, placed where the term first appears."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from reportgen.render.document import Block, Callout, Card, Document, Folded, Heading, Term, Text

# The name of a term, and its meaning. A capital that opens an ordinary word also stands for the small letter.
MEANINGS = {
    "IQR": "interquartile range, the width of the middle half of the values.",
    "VIF": "variance inflation factor. 1 means that the other variables say nothing of this one; 10, that they "
    "explain 90% of it.",
    "Skewness": "how lopsided the values are: 0 is symmetric, above 0 a long tail of high values, below 0 of low ones.",
    "Kurtosis": "how heavy the tails are; above 0, extremes are commoner than under a bell curve.",
    "Pearson": "how closely two numbers follow a straight line, from −1 (opposed) through 0 to 1 (in step).",
    "Spearman": "how steadily one number rises or falls with another, straight or not, from −1 to 1.",
    "Cramér's V": "how closely two categories go together, from 0 (not at all) to 1 (one fixes the other).",
    "Correlation ratio": "how far a category fixes a number, from 0 (not at all) to 1 (entirely).",
    "R²": "the share of the variation that is explained: 0 is no better than the average, 1 is perfect.",
    "RMSE": "root mean squared error, the size of a typical miss, with large misses counting more.",
    "MAE": "mean absolute error, the average size of a miss in the target's units.",
    "MSE": "mean squared error, the square of RMSE.",
    "ROC-AUC": "the chance that a positive row is ranked above a negative one: 0.5 is guessing, 1 is perfect.",
    "PR-AUC": "how cleanly positive rows are picked out: guessing scores their share of the rows, 1 is perfect.",
    "Recall": "the share of the true cases that are found. Precision is the share of the alarms that are true.",
    "kNN": "k nearest neighbours, which predicts from the most similar rows.",
    "Adjusted Rand": "how well two groupings agree: 0 is chance, 1 is identical.",
    "F1": "a score from 0 to 1 that is high only when few cases are missed and few alarms are false.",
    "Balanced accuracy": "the share predicted correctly, with every class counting equally however rare it is.",
    "Cross-validation": "scoring a model only on rows that it was not fitted to, one part of the table at a time.",
    "p-value": "how often chance alone would show an effect this large; the smaller, the harder to dismiss.",
    "Odds ratio": "the factor by which the odds of the outcome change; 1 is no change.",
    "Silhouette": "how well clusters stand apart: near 0 they overlap, and near 1 they are tight and far apart.",
    "Principal component": "a blend of the variables that keeps as much of their variation as one axis can.",
    "PSI": "population stability index, how far a distribution has moved: under 0.1 is little, over 0.25 is much.",
    "KS": "Kolmogorov–Smirnov distance, the widest gap between two cumulative distributions, from 0 to 1.",
    "Total variation": "the share of rows that would have to change level for two distributions to match.",
}


def explained(document: Document) -> Document:
    pending = {_stem(name): Term(name, meaning) for name, meaning in MEANINGS.items()}
    sections = [replace(section, blocks=list(_explain(section.blocks, pending))) for section in document.sections]
    return replace(document, sections=sections)


def _stem(name: str) -> bytes:
    """What is searched for: a word without its first letter, whose case varies, or an abbreviation whole."""
    return (name if name.isupper() else name[1:]).encode()


def _explain(blocks: Sequence[Block], pending: dict[bytes, Term]) -> Iterator[Block]:
    waiting: list[Term] = []
    for block in blocks:
        if not isinstance(block, Text):  # paragraphs that follow one another are not interrupted
            yield from waiting
            waiting = []
        match block:
            case Heading():
                yield block
            case Folded():
                yield replace(block, blocks=list(_explain(block.blocks, pending)))
            case Callout():
                yield replace(block, terms=_take(block, pending))
            case Card():
                sides = _take([block.left, block.right], pending)
                yield replace(block, below=[*sides, *_explain(block.below, pending)])
            case _:
                yield block
                waiting += _take(block, pending)
    yield from waiting


def _take(part: object, pending: dict[bytes, Term]) -> list[Term]:
    text = msgspec.json.encode(part)
    used = [stem for stem in pending if stem in text and _is_used(pending[stem].name, text.decode())]
    return [pending.pop(stem) for stem in used]


def _is_used(name: str, text: str) -> bool:
    """As a word of its own, and not as a quoted name or level."""
    word = name if name.isupper() else f"[{name[0].upper()}{name[0].lower()}]{name[1:]}"
    return bool(re.search(rf"(?<![\w“]){word}s?(?![\w”])", text))
