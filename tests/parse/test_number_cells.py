import math

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from one_column import TYPED, read

import reportgen
from reportgen.errors import InputError


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        ([" 1.5", "2 ", "3504.", ".5", "+4", "3e-10"], [1.5, 2, 3504, 0.5, 4, 3e-10], None),
        (["1,5", "-2,25", "3", "1,2E+05"], [1.5, -2.25, 3, 120_000], None),
        (["1,234.50", "12,345,678", "7"], [1234.5, 12_345_678, 7], None),
        (["1.234,50", "12.345.678", "1.000"], [1234.5, 12_345_678, 1000], None),
        (["1 234,5", "12\u00a0345", "1\u202f000\u202f000"], [1234.5, 12_345, 1e6], None),
        (["1'234.50", "12’345"], [1234.5, 12_345], None),
        (["1,23,456.50", "12,34,56,789"], [123_456.5, 123_456_789], None),
        (["0,125", "1,250"], [0.125, 1.25], None),
        (["(1,200.50)", "300-", "−4", "–5.5", "- 6"], [-1200.5, -300, -4, -5.5, -6], None),
        (["1,200", "15", " $-   ", "9", "30", "41"], [1200, 15, 0, 9, 30, 41], None),
        (["$1,200", "-$5", "$-6", "($7.50)", "$(8)", " $ -   ", "9"], [1200, -5, -6, -7.5, -8, 0, 9], "$"),
        (["1.234,50 €", "-3,00\u00a0€", "€ 5,-", "(2,00 €)"], [1234.5, -3, 5, -2], "€"),
        (["R$ 1.000,10", "R$ 2,50"], [1000.1, 2.5], "R$"),
        (["$5.00 USD", "-$1,454.99 USD"], [5, -1454.99], "USD"),
        (["CHF 1'000.05", "12.50 CHF"], [1000.05, 12.5], "CHF"),
        (["Rs. 1,00,000", "Rs. 250"], [100_000, 250], "Rs."),
        (["199 kr", "1 299 kr"], [199, 1299], "kr"),
        (["7.5%", "-2 %", "0", "(3%)"], [7.5, -2, 0, -3], "%"),
        (["7,5 %", "%12,25"], [7.5, 12.25], "%"),
        (["€1.5M", "€200K", "€0"], [1.5e6, 2e5, 0], "€"),
        (["950", "1.5K", "2M"], [950, 1500, 2e6], None),
        (["١٢٫٥", "１２．５", "३"], [12.5, 12.5, 3], None),
        ([f"{n}.5 kg" for n in range(8)], [n + 0.5 for n in range(8)], "kg"),
        ([f"{n}°C" for n in range(-4, 4)], list(range(-4, 4)), "°C"),
        (["inf", "-Infinity", "1.7e308", "NaN"], [math.inf, -math.inf, 1.7e308, None], None),
        (["1.5", "2,5", "3.25", "4.75"], [1.5, 2.5, 3.25, 4.75], None),
        (["1:02:03", "26:00:00", "1 days 00:00:01", "-1 days +23:00:00"], [3723, 93_600, 86_401, -3600], "seconds"),
    ],
)
def test_spellings(cells, numbers, unit):
    column = read(cells)
    assert (column.values, column.reading.unit) == (numbers, unit)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["01", "06", "13", "75"]),
        ("v", ["12", "13", "14"] * 5 + ["14B"]),
        ("v", ["0", "1", "2"] * 5 + ["3+"]),
        ("v", ["1234567890123456789", "1234567890123456788"]),
        ("v", ["+14155552671", "+442071838750"]),
        ("v", [str(536_000 + n) for n in range(60)] + ["C536379"]),
        ("v", [f"{7 * n:04}" for n in range(200)] + ["6E54", *(f"{n}A" for n in range(3400, 3420))]),
        ("v", [str(58_000 + 9 * n) for n in range(200)] + [f"SAREXBAW{n:02}" for n in range(15)]),
        ("v", ["192.168.100.200", "192.168.100.201"]),
        ("v", [f"s{n}" for n in range(20)]),
        ("v", ["8GB", "16GB", "32GB"]),
        ("v", ["1", "2", "3", "low", "high"]),
        ("v", ["1,2,3", "2,3,4", "1", "1,2"]),
        ("v", ["1.2.10", "1.3.11", "2.1.12"]),
        ("diagnosis_code", ["038.9", "250.01", "401.9"]),
        ("zip", ["10001", "94105", "60601", "73301", "98101-1234"]),
    ],
)
def test_codes_keep_their_text(name, cells):
    assert read(cells, name).values == cells


def test_padded_measurements_are_numbers():
    assert read(["0005", "0120"], "amount").values == [5, 120]


def test_one_absurd_value_does_not_turn_measurements_into_ids():
    assert read([*map(str, range(30)), "1" + "0" * 20]).values[-1] == 1e20


def test_four_in_five_numbers_stay_numeric():
    column = read(["1.5", "2.5", "3.5", "4.5", "see note", "NA"])
    assert column.values == [1.5, 2.5, 3.5, 4.5, None, None]
    assert column.reading.missing_tokens == {"NA"}


def test_different_currencies_are_not_added_up():
    column = read(["$5", "€6", "$7", "€8"])
    assert column.parsed.dtype == pl.String
    assert "cannot be summarised together" in column.notes


@pytest.mark.parametrize(
    ("cells", "settings", "numbers", "doubted"),
    [
        (["1,234", "5"], {}, [1234, 5], True),
        (["1,234", "5"], {"decimal_comma": True}, [1.234, 5], True),
        (["1.234", "5"], {"decimal_comma": True}, [1234, 5], True),
        (["1.234", "5"], {}, [1.234, 5], False),
        (["1.234", "0.5"], {"decimal_comma": True}, [1.234, 0.5], False),
        (["$1,234", "$5"], {}, [1234, 5], False),
        (["1,234", "5"], {"decimal": ","}, [1.234, 5], False),
        (["1.234", "5"], {"decimal": ","}, [1234, 5], False),
    ],
)
def test_one_separator_before_three_digits(cells, settings, numbers, doubted):
    column = read(cells, **settings)
    assert (column.values, "--decimal" in column.notes) == (numbers, doubted)


def test_the_last_cell_can_decide_the_decimal_mark():
    assert read([f"{n},125" for n in range(1, 999)] + ["999,5"]).values[0] == 1.125


def test_a_name_tells_lengths_of_time_from_times_of_day():
    assert read(["3:45", "12:05"], "duration").values == [225, 725]
    assert read(["3:45", "12:05"], "start").reading.clock


def test_typed_numbers():
    assert read([1.0, math.nan], declared=TYPED).values == [1, None]
    assert read([1, 2**53 - 1], declared=TYPED).values == [1, 2**53 - 1]
    assert read(pl.Series([2**64 - 1, 2**64 - 2], dtype=pl.UInt64)).values == [str(2**64 - 1), str(2**64 - 2)]
    assert read(pl.Series([1500], dtype=pl.Duration("ms"))).values == [1.5]
    assert read(["1", "2", "NA", " "], declared=TYPED).values == ["1", "2", "NA", None]


def test_forced_types():
    assert read(["007", "x", "y"], type={"v": "continuous"}).values == [7, None, None]
    assert read(["1", "NA"], declared=TYPED, type={"v": "discrete"}).values == [1, None]
    assert read([True, False], type={"v": "continuous"}).values == [1, 0]
    assert read(["1.50", "2"], type={"v": "nominal"}).values == ["1.50", "2"]
    with pytest.raises(InputError, match="'v' cannot be continuous"):
        read(["red", "blue"], type={"v": "continuous"})


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=20),
    st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]),
    st.sampled_from(["{}", "${}", "{} €", "EUR {}", "{}%"]),
    st.sampled_from(["-{}", "({})", "{}-"]),
)
def test_any_style_reads_back(cents, marks, affix, negative):
    def spell(amount):
        text = affix.format(f"{abs(amount) / 100:,.2f}".translate(str.maketrans(dict(zip(",.", marks, strict=True)))))
        return negative.format(text) if amount < 0 else text

    assert read([spell(amount) for amount in cents], "amount").values == [amount / 100 for amount in cents]


def test_what_exports_put_around_a_value():
    assert read(['="007"', '="012"', '=""']).values == ["007", "012", None]
    assert read(["1.5\x00", "\ufeff2.5", "NA\u200b"]).reading.missing_tokens == {"NA\u200b"}
    assert read(["caf\u00e9", "cafe\u0301", "tea\x00"]).values == ["caf\u00e9", "caf\u00e9", "tea"]


def test_a_stray_quantity_is_not_a_code():
    assert read([*"12345", "12kg"]).values == [1, 2, 3, 4, 5, None]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["6:10", "11:15", "16:20"]),
        ("v", ["1:5", "6:10", "11:15", "16:20", "21:25", "26:30"]),
        ("v", ["50:50", "60:40", "70:30"]),
        ("score", ["21:15", "18:21"]),
        ("v", ["1", "2", "3", "1,2", "2,3", "1,3", "1,2,3"]),
        ("version", ["1.1", "1.10", "1.2"]),
    ],
)
def test_ranges_ratios_lists_and_versions_are_labels(name, cells):
    assert read(cells, name).values == cells


def test_swiss_whole_francs():
    assert read(["Fr. 3.–", "Fr. 12.–"]).values == [3, 12]


def test_numbers_in_typed_text_are_pointed_out():
    assert "--type" in read([f"{n}.5" for n in range(20)], declared=TYPED).notes
    assert not read([f"{n:03}" for n in range(20)], declared=TYPED).notes


def test_a_forced_type_is_judged_on_all_rows():
    frame = pl.DataFrame({"v": ["pending"] * 2500 + ["1", "3"]})
    variable = reportgen.profile(frame, type={"v": "continuous"}).variables["v"]
    assert (variable.missing, variable.stats.mean) == (2500, 2)


@pytest.mark.parametrize("mark", [" (1)", "[12]", "[a][3]", "[note 2]", "*", " †", "²", "¹⁾", " (p)"])
def test_footnote_marks(mark):
    column = read(["1,200", "35", f"12,170{mark}", "8.5"])
    assert column.values == [1200, 35, 12170, 8.5]
    assert column.notes == "footnote marks after some numbers were ignored."


def test_citations_on_every_number():
    assert read(["5.5%[1]", "7%[2]"]).values == [5.5, 7]


@pytest.mark.parametrize(
    "cells", [["24 (8)", "31 (9)", "7"], ["3*", "4*", "5*"], ["5", "7", "10³"], ["123", "456", "12**"]]
)
def test_what_follows_a_number_may_be_part_of_it(cells):
    assert read(cells).values == cells


def test_at_most_two_ticks():
    cells = ["1", "1,2", "2,3", "3", "2,4", "4"]
    assert read(cells).values == cells
    assert read(cells, type={"v": "continuous"}).values[1] == 1.2
    assert read(cells, decimal_comma=True).values[1] == 1.2


@pytest.mark.parametrize(
    "cells", [["1", "1,3", "1,7", "2", "2,3", "2,7"], ["1,5", "2,5", "3,5", "4,5", "5"], ["1,2", "1,3", "2,3", "3,1"]]
)
def test_grades_and_half_stars_are_not_ticks(cells):
    assert read(cells).values == [float(cell.replace(",", ".")) for cell in cells]


def test_abbreviated_amounts_are_exact():
    assert read(["$8.2M", "$4.1M", "$1.005K", "$7"]).values == [8_200_000, 4_100_000, 1_005, 7]


def test_numbers_among_many_short_codes_are_codes():
    cells = [*map(str, range(1, 900)), *(f"{letter}7F{digit}" for letter in "EFGH" for digit in range(5))]
    assert read(cells, name="fire").reading.kind == "text"
