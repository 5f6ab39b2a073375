import pickle

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from one_column import counts_of, read

from reportgen.options import Options
from reportgen.parse.codes import suspected_codes
from reportgen.parse.missing import is_missing_token

TEMPERATURES = [n / 2 for n in range(-10, 60)]
AGES = [float(age) for age in range(18, 90)]


@pytest.mark.parametrize(
    "token", ["", " ", "NA", "N/A", "n/a", "null", "NULL", "?", "-", "#DIV/0!", "#NV", r"\N", "NaN"]
)
def test_tokens_in_every_kind_of_column(token):
    for others in (["1,5", "2,5"], ["red", "blue"], ["2024-01-01", "2024-01-02"]):
        column = read([*others, token])
        assert column.parsed.is_null().to_list() == [False, False, True]
        assert column.reading.missing_tokens == {token}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["NA", "ZA", "BW", "MZ"]),
        ("country", ["NA", "DE"]),
        ("v", ["NA", "EMEA", "APAC"]),
        ("v", ["None", "Mild", "Severe"]),
        ("v", ["-", "+"]),
        ("v", ["Na", "K", "Ca"]),
        ("v", ["unknown", "yes", "no"]),
    ],
)
def test_tokens_that_are_values(name, cells):
    assert read(cells, name).values == cells


@pytest.mark.parametrize("others", [["CA", "NY", "TX"], ["CA", "GA", "PA"], ["TA", "Gd", "Ex"], ["NO", "YES"]])
def test_na_among_other_short_codes_is_missing(others):
    assert read(["NA", *others]).values == [None, *others]


def test_tokens_are_found_among_many_values():
    column = read([f"{n},5" for n in range(1000)] + ["None", " #N/A ", "0000-00-00"])
    assert column.reading.missing_tokens == {"None", " #N/A ", "0000-00-00"}


def test_options_overrule():
    assert read(["NA", "ZA", "BW", "MZ"], missing=("NA",)).values[0] is None
    assert read(["NA", "red"], keep_value=("NA",)).values[0] == "NA"
    assert read([0.0, 1.5], missing=("0",)).values == [None, 1.5]
    assert read(["0,0", "1,5"], missing=("0",)).reading.missing_tokens == {"0,0"}
    assert read([-999.0] * 3 + TEMPERATURES, keep_value=("-999",)).values[0] == -999
    assert is_missing_token("tbd", Options(missing=("tbd",)))
    assert not is_missing_token("-", Options(keep_value=("-",)))


@pytest.mark.parametrize(
    ("name", "codes", "others"),
    [
        ("temp", [-999.0] * 2, TEMPERATURES),
        ("temp", [-9999.0, 999.9] * 2, TEMPERATURES),
        ("temp", [-99.0] * 2, TEMPERATURES),
        ("price", [-999.0] * 2, [n * 20.0 for n in range(50)]),
        ("age", [999.0] * 3, AGES),
        ("age", [998.0, 999.0, 999.0], AGES),
        ("answer", [99.0] * 3, [1.0, 2.0, 3.0, 4.0, 5.0]),
        ("answer", [-9.0, -9.0, -8.0], [1.0, 2.0, 3.0, 4.0, 5.0]),
        ("rain", [-999.0] * 3, [n * 20.0 for n in range(50)]),
    ],
)
def test_codes_that_cannot_be_measurements(name, codes, others):
    for cells in (codes + others, [f"{number:.1f}".replace(".", ",") for number in codes + others]):
        column = read(cells, name)
        assert column.values == [None] * len(codes) + others
        assert set(column.reading.missing_codes) == set(codes)
        assert "--keep-value" in column.notes


@pytest.mark.parametrize(
    ("name", "codes", "others"),
    [
        ("temp", [-999.0], TEMPERATURES),
        ("price", [9999.0] * 3, AGES),
        ("amount", [-200.0] * 3, AGES),
        ("gain", [99_999.0] * 9, [1.2**n for n in range(58)]),
        ("age", [-1.0] * 3, AGES),
    ],
)
def test_codes_that_may_be_real_are_kept_and_suspected(name, codes, others):
    assert read(codes + others, name).values == codes + others
    [code] = suspected_codes(counts_of(codes + others), name)
    assert (code.value, code.count, code.certain) == (codes[0], len(codes), False)


@pytest.mark.parametrize(
    "numbers",
    [[*range(100)] * 3, [*range(1000)] * 2, [-1, 0, 1] * 9, [*range(-9, 10)] * 3, [*range(-99, 0)], [999] * 5],
)
def test_ordinary_ends_are_not_suspected(numbers):
    assert suspected_codes(counts_of([float(number) for number in numbers])) == []


COLUMNS = [
    ["1.5"],
    ["1.234,5 €"],
    ["$1.5M"],
    ["2024-03-15"],
    ["15/03/24 2:30 PM"],
    ["14:30"],
    ["30:00:00"],
    ["a"],
    [None],
]
ODD_CELLS = st.lists(st.none() | st.text(max_size=12) | st.text("0123456789-/:., TZ+e$€", max_size=25), max_size=12)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(COLUMNS), ODD_CELLS)
def test_any_cell_can_be_read_and_its_neighbours_do_not_matter(seen, unseen):
    column, cells = read(pl.Series(seen, dtype=pl.String)), pl.Series(unseen, dtype=pl.String)
    reading = pickle.loads(pickle.dumps(column.reading))
    parsed = reading.parse(cells)
    assert parsed.dtype == column.parsed.dtype
    assert parsed.to_list() == [reading.parse(cells.slice(row, 1)).item() for row in range(len(cells))]
    assert len(read(cells).parsed) == len(cells)


def test_labels_that_differ_by_a_no_break_space_are_one():
    assert read(["New York", "New\u00a0York", "Oslo"]).values == ["New York", "New York", "Oslo"]


def test_the_gaps_of_stata_and_windows():
    assert read(["1.5", ".a", "1.#QNAN", "-1.#IND"]).values == [1.5, None, None, None]


def test_direction_marks_around_a_number():
    assert read(["1.5\u200e", "\u202a2\u202c"]).values == [1.5, 2]


def test_the_fill_value_of_netcdf():
    assert read(["1.5", "2.5", "3", "4", "9.96921e+36", "9.96921e+36"]).values == [1.5, 2.5, 3, 4, None, None]


@pytest.mark.parametrize(
    ("cells", "token", "values"),
    [
        ([1.0, 5.0, 1000.0], "1,000", [1, 5, None]),
        ([-1.0, 5.0, -1000.5], "-1,000.5", [-1, 5, None]),
        ([0.125, 5.0, 125.0], "0,125", [None, 5, 125]),
        (["1", "2.5", "1,000", "1000"], "1,000", [1, 2.5, None, None]),
        (["1", "2,5", "1.000", "1000"], "1.000", [1, 2.5, None, None]),
        (["1", "2,5", "1,000", "1000"], "1,000", [None, 2.5, None, 1000]),
        (["1", "2,5", "99,9"], "99.9", [1, 2.5, None]),
    ],
)
def test_a_missing_code_is_read_with_the_decimal_mark_of_its_column(cells, token, values):
    assert read(cells, missing=(token,)).values == values


def test_a_typed_boolean_can_be_named_as_missing():
    assert read([True, False, None], missing=("False",)).values == [True, None, None]
