"""Tables among details, other tables and page furniture, and text that is lined up with spaces."""

import pytest
from reading import read, refusal

import reportgen

DAYS = [(f"2024-03-{day:02}", f"{day * 7 % 23}.5", str(day * 11 % 17)) for day in range(1, 29)]
NAMES = ["day", "flow", "count"]


def text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


TABLE = text([NAMES, *DAYS])


@pytest.mark.parametrize(
    "above",
    [
        "Holder,Zofia Quill\nIBAN,DE89370400440532013000\n",
        "Holder,Maria Garcia\n",
        "Gauge,Otter Weir\nNumber,5120\nLatitude,51.25\nZone,UTC\n",
        "Name:,Zofia Quill\n\n",
        "".join(f"setting {letter}{other},{ord(letter)}\n" for letter in "abcdefgh" for other in "uvwxyz"),
    ],
    ids=lambda above: above[:20],
)
def test_details_as_wide_as_the_table(save, above):
    rows = [row[:2] for row in DAYS]
    table = read(save(above + "date,amount\n" + text(rows)))
    assert (table.names, table.rows) == (["date", "amount"], rows)
    assert not any(cell in table.notes for cell in ("Quill", "Garcia", "Otter", "DE89"))


@pytest.mark.parametrize(
    "above",
    [
        "PLACE,Fernby,52.1\nDESIGN,1,winter,-7.3,-4.9,summer,27.0\nCOMMENTS,none\n",
        "Holder,Maria Garcia,Leeds\n",
        "town,meters,share\nUlm,85,16.8\nKiel,12,8.6\n\n",
        "month,year\n1,2018\n2,2007\n3,2009\n",
        "Account,Opened,Balance\n4471,2020-01-05,17.5\n\nMovements\n",
        "# a long preamble\n" * 700,
    ],
    ids=lambda above: above[:20],
)
def test_the_largest_table_is_read(save, above):
    table = read(save(above + TABLE))
    assert (table.names, table.rows) == (NAMES, DAYS)
    assert f"starts on line {above.count(chr(10)) + 1};" in table.notes


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize(
    "below",
    [
        "\nYearly sums\nday,flow,count\n2021,700.5,30\n2022,650.5,40\n",
        "day,flow,count\n2021,700.5,30\n2022,650.5,40\n",
        "\ntown,staff\nUlm,4\nKiel,7\n",
        "Staff\ntown,staff,budget\nUlm,4,1.5\nKiel,7,2.5\n",
        "\nStaff\ntown,staff,budget,rooms,desks\nUlm,4,1.5,2,3\nKiel,7,2.5,4,6\n",
    ],
    ids=lambda below: below[:20],
)
def test_a_further_table_is_left_out(save, below, copies):
    more = below.splitlines(keepends=True)[-1] * 15 * copies
    table = read(save(text([NAMES, *DAYS * copies]) + below + more), memory="1MB")
    assert table.rows == DAYS * copies
    assert "another table" in table.notes


def test_the_header_row_option_chooses_a_table(save):
    path = save("Flows\n" + TABLE + "\ntown;staff\nUlm;4\nKiel;7\n")
    assert read(path, header_row=32).rows == [("Ulm", "4"), ("Kiel", "7")]
    assert read(save("junk\n" * 9000 + TABLE, "far.csv"), header_row=9001).rows == DAYS
    assert read(save("a,b\n1,2\n3,4\n", "numbers.csv"), header_row=2).names == ["1", "2"]
    assert "is empty" in refusal(path, header_row=31)
    assert "beyond the end" in refusal(path, header_row=99)
    assert "contradict" in refusal(path, header_row=2, header=False)


def test_the_pages_of_a_printout_are_one_table(save):
    pages = [
        f"Flow report,,Page {n + 1}\n\n{text([NAMES, *DAYS[7 * n : 7 * n + 7]])}\nPage {n + 1} of 4\n" for n in range(4)
    ]
    assert read(save("".join(pages))).rows == DAYS


@pytest.mark.parametrize("mark", ["END_DATA", "EOF", ">>>End of data<<<", "[END],,", "TRAILER,28", "T,000028,"])
def test_an_end_mark_or_trailer_is_no_record(save, mark):
    rows = [("D", *row[1:]) for row in DAYS]
    assert read(save(text([("type", "flow", "count"), *rows]) + mark + "\n")).rows == rows


def test_more_notes_than_rows(save):
    rows = [(f"district {letter}", str(ord(letter) * 37)) for letter in "abcdefgh"]
    notes = "".join(f'"{n} - The boundary of one district was changed."\n' for n in range(150))
    assert read(save("Residents\n" + text([("district", "people"), *rows]) + notes)).rows == rows


def test_last_rows_as_sparse_as_an_earlier_one_are_records(save):
    idle = "The office of the far northern division of it,no trips,,,\n"
    trips = "".join(f"Harbour,{day},Lyon,{flow},{count}\n" for day, flow, count in DAYS)
    assert len(read(save("office,day,to,cost,party\n" + idle + trips + idle * 2)).rows) == 31


def test_the_row_of_responses_below_a_surveys_questions(save):
    rows = [(str(7100 + n), ["Yes", "No"][n % 2], ["Tea", "Water"][n % 3 > 0]) for n in range(20)]
    assert read(save("id,Cycle?,Drink?\n,Response,Response\n" + text(rows))).rows == rows


def test_total_lines_beside_rates(save):
    rows = [("On", f"ad {letter}", "EUR", str(300 + n), "0.5", "4%", "7.5") for n, letter in enumerate("uvwxyz")]
    totals = "Total: Account,,EUR,1815,0.5,4%,7.5\nTotal: Video,,EUR,903,0.5,4%,7.5\n"
    assert read(save("state,ad,currency,clicks,cost,rate,mille\n" + text(rows) + totals)).rows == rows


@pytest.mark.parametrize("label", ["Subtotal,", "{} Total,", "Total,"])
def test_subtotals_are_found_in_every_batch(save, label):
    groups = {name: [(name, f"item {chr(97 + n % 26)}", str(n % 50)) for n in range(3000)] for name in ("N", "S", "W")}
    parts = [f"{text(rows)}{label.format(name)},{60 * sum(range(50))}\n" for name, rows in groups.items()]
    table = read(save("region,item,sales\n" + "".join(parts) + f"Grand total,,{180 * sum(range(50))}\n"), memory="1MB")
    assert table.batches > 5
    assert table.rows == [row for rows in groups.values() for row in rows]
    assert "4 rows of totals" in table.notes


@pytest.mark.parametrize(
    "lines",
    [
        ["zofia,hunter2", "piet,Tr0ub4dor&3", "xu,letmein99"],
        ["deploy,ghp_a1B2c3D4e5F6g7H8i9J0k1", "backup,ghp_Zz9yY8x7Ww6v5U4t3Ss2r1", "ci,ghp_1q2W3ee4R5t6Y7u8I9o0Pp"],
        ["zofia@example.org,blue"],
        ["main,postgres://app:pw@db.example/a", "copy,postgres://ro:secret@db.example/b"],
    ],
    ids=lambda lines: lines[0][:20],
)
def test_credentials_in_a_first_row_are_not_names(save, lines):
    table = read(save("\n".join(lines) + "\n"))
    assert (table.names, len(table.rows)) == (["column_1", "column_2"], len(lines))
    assert read(save("\n".join(["user,secret", *lines]) + "\n")).names == ["user", "secret"]


@pytest.mark.parametrize("names", [["date", "Mark Price"], ["Day:", "Flow:"], ["Customer", "Total Sales"]])
def test_names_that_resemble_a_detail(save, names):
    assert read(save(text([names, *(row[:2] for row in DAYS)]))).names == names


def test_details_above_a_table_of_words(save):
    rows = [(["control", "trial"][n % 2], ["buy", "wait"][n % 3 > 0]) for n in range(40)]
    table = read(save("Account holder,Zofia Quill\nNumber,44712\nBranch code,77\ngroup,choice\n" + text(rows)))
    assert (table.names, table.rows) == (["group", "choice"], rows)


def test_a_legend_below_a_blank_row(save):
    rows = [(f"town {chr(97 + n % 26)}", *row[1:]) for n, row in enumerate(DAYS)]
    assert read(save(text([NAMES, *rows]) + "\nCode,Meaning\nx,suppressed\np,provisional\n")).rows == rows


@pytest.mark.parametrize("side", "<>")
def test_a_printed_table_with_one_blank_between_columns(save, side):
    rows = [(str(n), f"HHS Region {n % 9}", ["Urban", "Far rural"][n % 2], f"{n * 37:,}") for n in range(20, 40)]
    lines = [
        f"{a:{side}2} {b:{side}12} {c:{side}9} {d:{side}6}\n" for a, b, c, d in [("id", "area", "kind", "n"), *rows]
    ]
    assert read(save("".join(lines))).rows == rows


def test_blank_lines_in_a_column_of_sentences_set_nothing_apart(save):
    cells = ["it was all very good", "the room was cold", None, "fine", "no towels at all", None, "good"]
    assert read(save("comment\n" + "".join(f"{cell or ''}\n" for cell in cells)))["comment"] == cells


def test_a_holder_above_a_table_without_names(save):
    table = read(save("Holder,Maria Garcia\n" + text(row[:2] for row in DAYS)))
    assert (table.names, len(table.rows)) == (["column_1", "column_2"], 28)


@pytest.mark.parametrize("above", ["", "Harbour survey of 2024\n\n", "# made by a logger\n"])
@pytest.mark.parametrize("below", ["", "\nSource: the harbour office\n"])
def test_aligned_text_with_blank_cells_and_phrases(save, above, below):
    sites = ["New York", "Ulm", "Rio de Janeiro"]
    rows = [(sites[n % 3], flow if n % 4 else None, count) for n, (_, flow, count) in enumerate(DAYS)]
    lines = [f"{site:16}{flow or '':>9}{count:>7}\n" for site, flow, count in [("site", "mean flow", "count"), *rows]]
    table = read(save(above + lines[0] + "-" * 32 + "\n" + "".join(lines[1:]) + below))
    assert (table.names, table.rows) == (["site", "mean flow", "count"], rows)


def test_a_late_blank_in_aligned_text_does_not_shift_its_row(save):
    lines = [f"{n:6}{n % 7:6}{n % 5:6}\n" for n in range(9000)]
    assert read(save("     a     b     c\n" + "".join(lines) + "  9000           4\n")).rows[-1] == ("9000", None, "4")


@pytest.mark.parametrize(
    ("above", "names"),
    [
        ("Kiln trial B spring run\nStep\nDrift in degrees\nday flow count\n", NAMES),
        ("# by a logger\n# day flow count\n", NAMES),
        ("#day flow count\n", NAMES),
        ("# raw values\n", ["column_1", "column_2", "column_3"]),
        ("# values not adjusted\n", ["column_1", "column_2", "column_3"]),
        ("Flow of water\n", ["column_1", "column_2", "column_3"]),
    ],
)
def test_titles_and_comments_above_a_table_separated_by_spaces(save, above, names):
    table = read(save(above + text(DAYS[:9], " ") + "# logger restarted\n" + text(DAYS[9:], " ")))
    assert (table.names, table.rows) == (names, DAYS)


def test_padded_lines_without_names_leave_room_for_a_late_long_one(tmp_path):
    lines = [f"{row},{row % 7},{row % 3},,," for row in range(9000)]
    lines[8000] = "1,2,3,4,5,"
    (tmp_path / "log.csv").write_text("\n".join(lines))
    table = reportgen.read(tmp_path / "log.csv")
    assert (len(table), table.iloc[8000].tolist()) == (9000, [1, 2, 3, 4, 5])


def test_a_first_code_with_another_prefix_is_no_header(tmp_path):
    rows = ["ART-210,ART-110", "ART-320,ART-110", *(f"LAW-{number},LAW-100" for number in range(201, 207))]
    (tmp_path / "needs.csv").write_text("\n".join(["course,needs", *rows]))
    table = reportgen.read(tmp_path / "needs.csv")
    assert (list(table.columns), len(table)) == (["course", "needs"], 8)


@pytest.mark.parametrize("first", ["2021-04-13", "main"])
def test_a_last_id_that_equals_the_number_of_rows_is_no_trailer(save, first):
    rows = [(first, str(n), f"Port {n}", "48", "9") for n in range(1, 40)] + [("2021-04-14", "40", "Splice", "48", "")]
    assert len(read(save(text([["made", "id", "name", "ways", "shelf"], *rows]))).rows) == 40


def test_a_record_of_codes_among_records_with_numbers_is_no_heading(save):
    rows = [("P", f"{n}pr{n}", f"{3000 + n}{'b' * (n % 3 > 0)}") for n in range(30)] + [("A", "figure", "head")]
    rows += [("P", f"{n}pr{n}", str(3000 + n)) for n in range(30, 120)]
    table = read(save(text([["relation", "child", "parent"], *rows])))
    assert (table.names, table.rows) == (["relation", "child", "parent"], rows)


def test_hundreds_of_last_rows_are_not_taken_for_notes(save):
    rows = [(f"Case {n}", "Filed in spring") for n in range(900)] + [("", f"Note: case {n}") for n in range(700)]
    assert len(read(save(text([["key", "info"], *rows]))).rows) == 1600


@pytest.mark.parametrize(("second", "rows"), [("band", 40), ("club", 10)])
def test_titled_sections_are_one_table_unless_they_repeat_its_rows(save, second, rows):
    def section(title, stem, count):
        lines = [f"{stem} {'abcdef'[at % 6]}{'vwxyz'[at // 6]},{title[:3]},{100 + 7 * at}" for at in range(count)]
        return "\n".join([f"{title},,", "group,kind,grant", *lines, f"{title} subtotal,,123456", ",,", ""])

    table = read(save(section("Sports", "club", 10) + section("Music", second, 30)))
    assert len(table.rows) == rows
    assert ("another table" in table.notes) == (second == "club")


@pytest.mark.parametrize(("last", "rows"), [("Club total without staff,,99999", 12), ("Mint Total Care,paste,3", 13)])
def test_the_word_total_inside_the_last_label(save, last, rows):
    lines = [f"item {letter},{'soap' if at % 2 else 'brush'},{5 + at}" for at, letter in enumerate("abcdefghijkl")]
    assert len(read(save("\n".join(["name,kind,cost", *lines, last, ""]))).rows) == rows


def test_names_that_were_typed_a_few_words_to_a_row(tmp_path):
    names = [",,,,Debt,Debt", ",,Tax,,Service,Total", ",Other,Debt,,to,Per", "City,Owed,Owed,Rate,Value,Capita"]
    rows = [f"town {at},{at},{2 * at},0.5,{at}.25,{9 * at}" for at in range(1, 30)]
    (tmp_path / "debt.csv").write_text("\n".join([*names, *rows]))
    expected = ["City", "Other Owed", "Tax Debt Owed", "Rate", "Debt Service to Value", "Debt Total Per Capita"]
    assert read(tmp_path / "debt.csv").names == expected


def test_many_blank_rows_at_the_end_are_counted(tmp_path):
    (tmp_path / "orders.csv").write_text("a,b\n" + "".join(f"{at},x\n" for at in range(40)) + ",\n" * 230)
    assert "230 rows with no values at all" in read(tmp_path / "orders.csv").notes
