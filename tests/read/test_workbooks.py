import datetime as dt
from pathlib import Path

import openpyxl
import pytest
from reading import read, refusal

ROWS = [("North", 3, 1.5), ("South", 4, 2.25), ("West", 5, 3e-10), ("East", 6, 0.123456789012345)]
TABLE = [("region", "units", "rate"), *ROWS]


@pytest.fixture
def workbook(tmp_path):
    def write(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


def test_a_table_among_titles_margins_totals_and_notes_keeps_its_types(workbook):
    rows = [[], ["Sales"], [], *([None, *row] for row in TABLE), [None, "Total", 18], [], [None, "Source: tills"]]
    table = read(workbook(data=rows))
    assert (table.names, table.rows) == (list(TABLE[0]), ROWS)
    assert all(words in table.notes for words in ("above the table", "totals", "below the table"))


def test_a_mixed_column_is_text_that_keeps_every_digit(workbook):
    table = read(
        workbook(data=[["x", "n"], *([cell, 1] for cell in (3e-10, "n/a", 12, "7.5", 1.23456789012e-5, "#DIV/0!"))])
    )
    assert table["x"][1:4] == ["n/a", "12", "7.5"]
    assert [float(table["x"][0]), float(table["x"][4]), table["x"][5]] == [3e-10, 1.23456789012e-5, None]
    assert table.columns["x"].untyped


def test_real_numbers_follow_the_decimal_commas_of_those_stored_as_text(workbook):
    table = read(workbook(data=[["x", "y"], ["3,5", "1.200"], [1.234, "2.400"], ["4,25", "900"]]))
    assert (table["x"], table.decimal_comma) == (["3,5", "1,234", "4,25"], True)


def test_dates_times_durations_and_booleans(workbook):
    rows = [
        (dt.date(2024, 1, 31), dt.datetime(2024, 1, 31), dt.time(9, 30), dt.timedelta(hours=36), True),
        (dt.date(9999, 12, 31), dt.datetime(2024, 2, 1, 8, 0, 1), dt.time(23, 59, 59), dt.timedelta(seconds=90), False),
    ]
    assert read(workbook(data=[list("abcde"), *rows])).rows == rows


def test_the_sheet_with_the_data_is_chosen(workbook):
    def hide(book):
        book["lookup"].sheet_state = "hidden"

    path = workbook(hide, cover=[["See the next tab"]], Data=TABLE, lookup=[["k", "v"]] + [["a", 1]] * 50, unused=[])
    table = read(path)
    assert table.rows == ROWS
    assert all(name in table.notes for name in ("cover", "lookup", "--sheet"))
    assert read(path, sheet="LOOKUP").names == ["k", "v"]
    assert "Did you mean 'Data'" in refusal(path, sheet="Dta")
    assert "empty" in refusal(path, sheet="unused")
    assert "Use --sheet" in refusal(path, table="Data")


def test_a_label_merged_down_belongs_to_each_row(workbook):
    rows = [[], [None, "region", "n"], [None, "North", 1], [None, None, 2], [None, "South", 3], [None, None, 4]]
    path = workbook(lambda book: book["data"].merge_cells("B3:B4"), data=rows)
    assert read(path)["region"] == ["North", "North", "South", None]


def test_a_header_of_two_rows_with_merged_cells(workbook):
    def merge(book):
        for cells in ("A1:A2", "B1:C1", "D1:E1"):
            book["data"].merge_cells(cells)

    rows = [["city", "Men", None, "Women"], [None, "n", "age", "n", "age"], *([c, 1, 2, 3, 5] for c in "abcd")]
    table = read(workbook(merge, data=rows))
    assert (table.names, len(table.rows)) == (["city", "Men n", "Men age", "Women n", "Women age"], 4)


def test_a_type_may_change_in_a_late_block(workbook):
    table = read(workbook(data=[["a", "b"], *([n, n] for n in range(2500)), [0.5, "x"]]), memory="1MB")
    assert table.rows == [*((float(n), str(n)) for n in range(2500)), (0.5, "x")]


def test_stray_cells_far_from_the_table(workbook):
    def scribble(book):
        book["data"]["ZZ3"], book["data"]["F2000"] = "check", "me"

    table = read(workbook(scribble, data=TABLE), memory="1MB")
    assert [row[:3] for row in table.rows] == ROWS
    assert table[table.names[-1]] == [None, "check", None, None]


def test_a_table_far_down_the_sheet(workbook):
    assert read(workbook(data=[[]] * 400 + TABLE)).rows == ROWS


def test_the_content_decides_and_not_the_suffix(workbook, save):
    assert read(save(workbook(data=TABLE).read_bytes(), "really.csv")).rows == ROWS
    assert read(save("a\tb\n1\t2\n", "really.xls")).rows == [("1", "2")]
    assert "web page" in refusal(save("<html><table></table></html>", "page.xls"))


def test_a_truncated_workbook_is_refused(workbook, save):
    assert "cut short" in refusal(save(workbook(data=TABLE).read_bytes()[:-200], "cut.xlsx"))


def test_notes_scattered_around_an_xls_table(shared):
    table = read(shared / "data/formats/deaths.xls", sheet="arts")
    assert (len(table.rows), table.rows[0][2:5]) == (10, (69, True, dt.date(1947, 1, 8)))


def test_an_opendocument_workbook(shared):
    assert (
        sum(read(shared / "data/formats/datasets.ods", sheet="chickwts")["weight"]) == 18553
    )  # R: sum(chickwts$weight)


def test_a_binary_workbook():
    table = read(Path(__file__).with_name("two_rows.xlsb"))
    assert table.names == ["arm", "dose", "seen"]
    assert table.rows == [("u", 1.5, dt.datetime(2024, 1, 2, 12)), ("v", 3e-10, dt.datetime(2024, 1, 3, 6))]
