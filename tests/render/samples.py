"""Tables and documents that the tests of both formats share."""

import html
import json
import re

import numpy as np
import polars as pl
from PIL import Image
from pypdf import PdfReader

MARKUP = [
    "<script>window.hacked=1</script>",
    '"><img src=x onerror=hacked=1>',
    "'></svg></table><h1>x",
    "{{ 7 * 7 }} {% raw %}",
    '#panic("x") $x^2$ @ref',
    "*bold* _it_ `raw` // gone",
    "a -- b -> c ~ d \\n ]]>",
    'fill="#2b7fb8" &amp;',
]
CONTROLS = "bell\x07 tab\t flip\u202egnp.exe"
SCRIPTS = ["שלום עולם", "مرحبا بالعالم", "日本語のラベル", "penguin 🐧"]
LONG = ["W" * 300, "long label " * 27 + "end", "snake_case_" * 27 + "end", "9" * 299 + "x"]


def labelled(labels, rows=200):
    """Each label names a column of numbers, and is a level of two categories."""
    random = np.random.default_rng(0)
    level = np.arange(rows) % len(labels)
    numbers = {label: random.normal(3 * level * (place % 2), 1) for place, label in enumerate(labels)}
    gaps = {f"{labels[0]} ": [None if row % 3 else labels[row % 2] for row in range(rows)]}
    return pl.DataFrame({"kind": [labels[code] for code in level], **numbers, **gaps})


def png(path, colour="red"):
    Image.new("RGB", (120, 40), colour).save(path)
    return path


def saved_pdf(report, folder, **options):
    return PdfReader(report.save(folder / "report.pdf", **options))


def squeezed(text):
    """Without the white space that line breaks and columns add or drop, or the quotation marks that names lose."""
    return re.sub(r"[\s“”]", "", text)


def read_aloud(page):
    return squeezed(html.unescape(re.sub(r"<[^<>]*>", "", page[page.index("<body") :])))


def tips(svg):
    """The lines that each mark shows."""
    _, lines, marks = json.loads(html.unescape(re.search("data-tips='([^']*)'", svg)[1]))
    return [[lines[number] for number in mark[2:]] for mark in marks]


def page_texts(pdf):
    return [squeezed(page.extract_text()) for page in pdf.pages]
