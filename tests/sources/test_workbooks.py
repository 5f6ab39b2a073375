import datetime as dt
import re
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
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
    assert "Sheet 2 of 4" in table.notes
    assert not any(name in table.notes for name in ("cover", "Data", "lookup"))  # they may be people's names
    assert read(path, sheet="3").names == ["k", "v"]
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


def test_an_amount_merged_down_counts_once(workbook):
    def merge(book):
        for cells in ("A2:A3", "B2:B3", "D2:D3", "A4:A5", "B4:B5", "D4:D5"):
            book["data"].merge_cells(cells)

    rows = [[71, 2023, "u", 40], [None, None, "v"], [72, 2024, "u", 2.5], [None, None, "w"]]
    table = read(workbook(merge, data=[["order", "year", "item", "freight"], *rows]))
    assert table.rows == [(71, 2023, "u", 40), (71, 2023, "v", None), (72, 2024, "u", 2.5), (72, 2024, "w", None)]
    assert "only in the first: 2 numbers" in table.notes


def test_a_name_merged_down_is_written_once(workbook):
    def merge(book):
        for cells in ("A1:A2", "B1:C1", "D1:D2"):
            book["data"].merge_cells(cells)

    rows = [["score", "range", None, "score"], [None, "low", "high"], *([n, 1, 9, n] for n in range(5))]
    assert read(workbook(merge, data=rows)).names == ["score", "low", "high", "score_2"]


def test_a_small_box_above_the_table(workbook):
    table = read(workbook(data=[["chosen", "n", "share"], ["West", 5, 0.5], [], *TABLE]))
    assert (table.names, table.rows) == (list(TABLE[0]), ROWS)


def test_the_header_row_is_counted_as_the_sheet_counts_it(workbook):
    path = workbook(data=[[], [], *TABLE, [], ["code", "weight"], ["u", 1], ["v", 2]])
    assert read(path, header_row=3).rows == ROWS
    assert read(path, header_row=9).rows == [("u", 1), ("v", 2)]
    assert all("is empty" in refusal(path, header_row=row) for row in (1, 8, 50))


def test_formulas_without_a_saved_result_are_counted(workbook):
    rows = [["n", "double"], *([n, f"=A{n}*2"] for n in (2, 3, 4))]
    path = workbook(data=rows, other=TABLE[:2])
    assert "missing, for 3 formulas" in read(path, sheet="data").notes
    assert "formula" not in read(path, sheet="other").notes


@pytest.mark.parametrize(("result", "noted"), [(0, True), (4, False), ("text", False)])
def test_formulas_that_were_saved_with_a_stand_in_result(tmp_path, result, noted):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["n", "double"])
        for row in (1, 2, 3):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, "=A2*2", None, result)
    assert ("formula" in read(tmp_path / "book.xlsx").notes) == noted


@pytest.mark.parametrize("cell", ["CA1048576", "XFD1048576"])
def test_a_stray_cell_at_the_end_of_the_sheet(workbook, cell):
    def scribble(book):
        book["data"][cell] = "x"
        book["data"].merge_cells("A2:A3")

    table = read(workbook(scribble, data=TABLE))
    assert table.rows == [ROWS[0], ("North", *ROWS[1][1:]), *ROWS[2:]]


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


def test_a_workbook_whose_members_have_two_times_is_read(workbook):
    path = workbook(Sales=TABLE)
    path.write_bytes(re.sub(rb"(?s)(PK\x03\x04.{6})..", b"\\1\x21\x00", path.read_bytes()))
    assert read(path).rows == ROWS
