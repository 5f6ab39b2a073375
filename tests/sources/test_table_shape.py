"""Which rows of a text file are the header, the data, and neither."""

import polars as pl
import pytest
from reading import read, refusal

from reportgen.options import Options
from reportgen.sources.opening import open_source

NAMES = ["order", "region", "units", "amount"]
ROWS = [(f"SO-{100 + n}", ["North", "South", "West"][n % 3], str(n % 5 + 1), f"{10 + n * 3}.25") for n in range(12)]
HEADER = ",".join(NAMES) + "\n"
LINES = [",".join(row) + "\n" for row in ROWS]
DATA = "".join(LINES)
UNITS, AMOUNT = sum(int(row[2]) for row in ROWS), sum(float(row[3]) for row in ROWS)


@pytest.mark.parametrize(
    "above",
    [
        "Sales report\n",
        "Sales report\n\n",
        "Sales, by order\n",
        "Sales report,,,\n,,,\n",
        "Sales, by order, in euros, final\n\n",
        "Exported,2024-01-31\nRows,12\nBy,Finance\n",
        "Exported:,2024-01-31,Version:,3\n\n",
        "# Exported: 2024-01-31\n# Columns: a, b, c, d\n",
        "# a long preamble\n" * 250,
        "```csv\n",
        "What,,How much,\n",
        'The 27" range\n',
    ],
    ids=lambda above: above[:30],
)
def test_lines_above_the_header_are_left_out_and_counted(save, above):
    table = read(save(above + HEADER + DATA))
    assert (table.names, table.rows) == (NAMES, ROWS)
    assert f"above the table: {sum(bool(line.strip(',')) for line in above.splitlines())} line" in table.notes


@pytest.mark.parametrize(
    ("below", "says"),
    [
        (f"Total,,{UNITS},{AMOUNT}\n", "1 row of totals"),
        (f"Total,,{UNITS},{AMOUNT}", "1 row of totals"),
        (f"\nGrand Total,,,{AMOUNT}\n", "1 row of totals"),
        (f",Sum,{UNITS},{AMOUNT}\n", "1 row of totals"),
        (f",,{UNITS},{AMOUNT}\n", "1 row of totals"),
        (f"Total,,{UNITS},{AMOUNT}\nAverage,,2.75,26.75\n", "2 rows of totals"),
        (f"Total,,{UNITS},{AMOUNT}\n\nSource: ledger\n", "1 row of notes"),
        ("Source: ledger, sheet 4, rows 1, 2, 3\n", "1 row of notes"),
        ("* provisional\nAll amounts are in euros\n", "2 rows of notes"),
        (",,,\nConfidential,,,\n", "1 row of notes"),
        ("\nGenerated,2024-01-31\n", "1 row of notes"),
        ("(12 rows)\n", "1 row of notes"),
        ("```\n", "1 row of notes"),
        ("\x1a", "1 row of notes"),
        ("\nregion,manager,staff,budget\nNorth,Ann,4,100\nSouth,Bo,5,200\n", "another table of 3 rows"),
        (",,,\n,,,\n\n  \n", ""),
    ],
)
def test_lines_below_the_data_are_left_out_and_counted(save, below, says):
    table = read(save(HEADER + DATA + below))
    assert table.rows == ROWS
    assert says in table.notes


@pytest.mark.parametrize(
    ("filler", "says"),
    [
        ("\n", "1 row with no values"),
        (",,,\n", "1 row with no values"),
        ('"","","",""\n', "1 row with no values"),
        ("   \n", "1 row with no values"),
        ("# sensor restarted\n", "comment"),
        (HEADER, "repeating the column names"),
        ("\ufeff" + HEADER, "repeating the column names"),
        ("Subtotal,,15,81.25\n", "1 row of totals"),
        ("North Total,,15,81.25\n", "1 row of totals"),
    ],
)
def test_lines_between_records_are_left_out_and_counted(save, filler, says):
    table = read(save(HEADER + "".join(LINES[:5]) + filler + "".join(LINES[5:])))
    assert table.rows == ROWS
    assert says in table.notes


@pytest.mark.parametrize(
    "row",
    [
        ",,pcs,EUR\n",
        "[-],[-],[1],[€]\n",
        "-----,------,-----,------\n",
        "text,text,int,real\n",
        "--,------,--,------\n",
        ":--,:--,--:,--:\n",
    ],
)
def test_a_row_that_describes_the_columns_is_not_data(save, row):
    table = read(save(HEADER + row + DATA))
    assert (table.names, table.rows) == (NAMES, ROWS)


@pytest.mark.parametrize(
    "line",
    [
        "SO-999,,,",
        "SO-999,North,pending,pending",
        "SO-999,North,NA,NA",
        "Web,North,unknown,unknown",
        ",North,,",
        ",,,5.5",
        ",,3,5.5",
        "SO-999,Total,3,5.5",
        "SO-999,Max,3,5.5",
        "SO-999,Source: web,3,5.5",
        "X,,,",
    ],
)
@pytest.mark.parametrize("place", [0, 6, 12])
def test_an_odd_record_is_kept_wherever_it_is(save, line, place):
    table = read(save(HEADER + "".join(LINES[:place]) + line + "\n" + "".join(LINES[place:])))
    assert table.names == NAMES
    assert table.rows == [*ROWS[:place], tuple(cell or None for cell in line.split(",")), *ROWS[place:]]


@pytest.mark.parametrize(
    "text",
    [
        "company,revenue\nShell,380\nBP,240\nEni,130\nTotal,260\n",
        "name,score\nAnn,12\nBo,15\nCy,9\nMax,15\n",
        "name,score\nAnn,absent\nBo,15\nCy,9\nDi,11\nEd,absent\n",
        "name,score\nAnn,12\nBo,15\nCy,9\nSaint Vincent and the Grenadines,\n",
        "year,sex,n\n2020,F,1\n2020,M,2\n2020,Total,3\n2021,F,4\n2021,M,5\n2021,Total,9\n",
        "colour,share\n#ff0000,1\n#00ff00,2\n#0000ff,3\n",
        "#,name,power\n1,Ivy,45\n2,Oak,60\n3,Ash,80\n",
        "value\n1\n2\n3\n4\noops\n",
        "comment\nNote: this is fine\nall of it was good\nSource: my own eyes\n",
        "name,city\nAnn,Rome\nBo,Rome\nCy,Oslo\nDi,\n",
        "country,2019,2020,2021\nPeru,1.5,1.7,1.2\nChad,2.5,2.1,2.2\n",
        "country,2020\nPeru,15\nChad,25\nFiji,7\n",
        "0,1,2\n5,3,8\n4,9,1\n7,7,2\n",
        "sample,400,410,420\na,1,7,3\nb,4,2,6\nc,9,8,1\n",
        "id,2024-01-01,2024-02-01\n1,5,6\n2,7,8\n",
        "x1,x2\n1,2\n",
        "name,score,age\nZed,absent,unknown\nBo,15,20\nCy,9,31\nDi,11,44\n",
        "name,team,score\nAnn,red,1\nBo,red,2\nMax,blue,3\nCy,blue,5\nDi,red,4\nMin,,7\n",
        "colour,shade\n#ff0000,#aa0000\n#00ff00,#00aa00\n",
        "Q1,Q2\nA1,A2\nA2,A1\nA1,A1\n",
        "a,b,c,d,e,f\n1,,,,,\n,2,,,,\n,,3,,,\n",
    ],
    ids=lambda text: text[:40],
)
def test_plain_tables_that_resemble_messy_ones_are_read_whole(save, text):
    names, *rows = (line.split(",") for line in text.splitlines())
    table = read(save(text))
    assert (table.names, table.rows) == (names, [tuple(cell or None for cell in row) for row in rows])


@pytest.mark.parametrize(
    "text",
    [
        DATA,
        "5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n",
        "1,2,3\n4,5,6\n7,8,9\n1,5,9\n",
        "2019,5.5\n2020,6.5\n2021,7.5\n",
        "high,low,yes\nhigh,high,no\nlow,low,yes\nhigh,low,no\n",
        "?,12,a\n3,14,b\n4,15,a\n",
        "1.5\n2.5\n3.5\n",
        "SO-1,,,\n" + DATA,
        "7,1.5,2\n",
        "U,NA,NA\nM,1.5,2\nF,2.5,3\nM,3.5,9\n",
        "a@example.com,red\nb@example.com,green\nc@example.com,blue\n",
        "Mary Smith,Leeds\nJohn Brown,York\nAnn Lee,Bath\n",
        "yes\nno\nyes\nyes\nno\nyes\n",
    ],
    ids=lambda text: text[:30],
)
def test_a_first_row_of_data_is_not_taken_for_names(save, text):
    table = read(save(text))
    assert table.rows == [tuple(cell or None for cell in line.split(",")) for line in text.splitlines()]
    assert table.names[0] == "column_1"
    assert "--header" in table.notes


def test_the_header_option_overrules_the_guess(save):
    assert read(save("1,2\n3,4\n"), header=True).names == ["1", "2"]
    assert read(save("a,b\nc,d\n"), header=False).rows == [("a", "b"), ("c", "d")]
    assert len(read(save(HEADER + DATA), header=False).rows) == 13


def test_a_total_that_does_not_add_up_is_kept_and_pointed_out(save):
    assert "not the sum" in read(save("company,revenue\nShell,380\nBP,240\nEni,130\nTotal,260\n")).notes


def test_a_total_is_checked_against_every_batch(save):
    lines = "".join(f"shop {chr(97 + n % 26)},{n}\n" for n in range(9000))
    table = read(save(f"shop,sales\n{lines}Total,{8999 * 9000 // 2}\n\nSource: tills\n"), memory="1MB")
    assert table.batches > 3
    assert table["sales"] == [str(n) for n in range(9000)]


def test_totals_with_decimal_commas_and_currency(save):
    text = "Stadt;Umsatz\nUlm;1.200,50 €\nKiel;300,25 €\nJena;99,25 €\nSumme;1.600,00 €\n"
    assert read(save(text))["Stadt"] == ["Ulm", "Kiel", "Jena"]


def test_metadata_as_wide_as_a_narrow_table(save):
    data = "".join(f"2024-01-{day:02},{day}.5\n" for day in range(1, 20))
    table = read(save("Station,Berlin\nHeight,34\n\ndate,temp\n" + data))
    assert (table.names, len(table.rows)) == (["date", "temp"], 19)


def test_a_title_above_a_table_of_words(save):
    table = read(save("Staff list\n\nname,team,city\nAnn,red,Rome\nBo,red,Oslo\n"))
    assert (table.names, len(table.rows)) == (["name", "team", "city"], 2)


@pytest.mark.parametrize("cells", [["57", "66", "69"], ["agree", "other", "agree"]])
def test_a_title_and_a_note_around_a_single_column(save, cells):
    table = read(save("My report, 2024\n\nanswer\n" + "\n".join(cells) + "\n\nSource: a survey\n"))
    assert table["answer"] == cells


@pytest.mark.parametrize("name", ["value", "0"])
def test_a_series_as_pandas_writes_it(save, name):
    table = read(save(f",{name}\n0,1.5\n1,2.5\n2,3.5\n"))
    assert (table.names, len(table.rows)) == (["column_1", name], 3)


def test_names_in_the_last_comment(save):
    table = read(save("# made by a script\n# x,y\n1,2\n3,5\n"))
    assert (table.names, table.rows) == (["x", "y"], [("1", "2"), ("3", "5")])


def test_group_names_complete_names_that_repeat(save):
    table = read(save("city,Men,,Women,\n,mean,sd,mean,sd\nUlm,1,2,3,4\nKiel,5,6,7,9\n"))
    assert table.names == ["city", "Men mean", "Men sd", "Women mean", "Women sd"]
    assert len(table.rows) == 2


def test_names_are_made_unique_and_odd_ones_survive(save):
    table = read(save(",a,A,a,a_2,*,^a$, c0 \n" + "0,1,2,3,4,5,6,7\n1,3,3,3,3,3,3,3\n"))
    assert table.names == ["column_1", "a", "A", "a_3", "a_2", "*", "^a$", "c0"]
    assert table.rows[0] == tuple("01234567")
    assert "a_3" in table.notes


def test_columns_with_neither_name_nor_values_are_left_out(save):
    table = read(save(",a,,b,fax,\n,1,,2,,\n,3,,4,,\n"))
    assert (table.names, table.rows) == (["a", "b", "fax"], [("1", "2", None), ("3", "4", None)])


def test_an_unnamed_column_with_one_late_value_is_kept(save):
    table = read(save("a,b,\n" + "1,2,\n" * 5000 + "3,4,check\n"))
    assert table["column_3"][-1] == "check"


def test_row_names_as_r_writes_them(save):
    table = read(save('"mpg" "cyl"\n"Mazda RX4" 21 6\n"Datsun 710" 22.8 4\n"Valiant" 18.1 6\n'))
    assert table.names == ["column_1", "mpg", "cyl"]
    assert table.rows[0] == ("Mazda RX4", "21", "6")


def test_blank_lines_in_a_single_column_are_missing_values(save):
    assert read(save("x\n1\n\n3\n\n\n"))["x"] == ["1", None, "3"]
    assert read(save('x\n1\n""\n\n'))["x"] == ["1", None]


def test_an_unquoted_separator_is_repaired_only_where_that_is_certain(save):
    assert read(save(HEADER + DATA + "SO-999,North, upper,3,5.5\n")).rows[-1] == ("SO-999", "North, upper", "3", "5.5")
    assert "Line 14 has more fields" in refusal(save(HEADER + DATA + "SO-999,North,3,1,234.5\n"))
    assert "Line 5 has more fields" in refusal(save("a,b\nx,y\nx,z\nw,y\np,q,r\nw,z\n"))


@pytest.mark.parametrize("end", ["SO-999,Nor", 'SO-999,"North\nand sou'])
def test_a_file_that_stops_in_the_middle_of_a_row_is_refused(save, end):
    assert "cut short" in refusal(save(HEADER + DATA + end))


@pytest.mark.parametrize("text", ["", "\n\n", " \r\n", "\ufeff", ",,\n,,\n"])
def test_nothing_in_the_file(save, text):
    assert "empty" in refusal(save(text))


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Sample,Body,Wing\nlabel,mass,length\n", ["Sample", "Body", "Wing"]),
        ("site,speed,ratio\n,m/s^2,1\n", ["site", "speed", "ratio"]),
        (",a,a\n,min,max\nsite,,\n", ["site", "min", "max"]),
        ("TOA5,Yard,CR1000,1234,Hourly\nsite,air,rain\nTS,Deg C,mm\n", ["site", "air", "rain"]),
    ],
)
def test_a_header_of_several_rows_adds_no_record(save, top, names):
    rows = [("uvw"[n % 3], f"{n}.5", f"{n * 2}.25") for n in range(12)]
    table = read(save(top + "".join(",".join(row) + "\n" for row in rows)))
    assert (table.names, table.rows) == (names, rows)


def test_a_survey_with_its_options_below_its_questions(save):
    lines = "".join(f"{100 + n},{'Bus' * (n % 2)},{'Train' * (n % 3 > 0)},Good\n" for n in range(12))
    table = read(save("id,Travel,,Rating\n,Bus,Train,Response\n" + lines))
    assert (table.names, len(table.rows)) == (["id", "Travel Bus", "Travel Train", "Rating Response"], 12)


def test_names_that_could_be_data_are_pointed_out(save):
    assert "--no-header" in read(save("France,Paris\nSpain,Madrid\nPeru,Lima\n")).notes
    assert "--no-header" not in read(save(HEADER + DATA)).notes


@pytest.mark.parametrize("label", ["Toplam", "Yhteensä", "Общий итог", "総計"])
def test_totals_in_other_languages(save, label):
    assert read(save(f"shop;sales\nu;5\nv;7\nw;9\n{label};21\n"))["sales"] == ["5", "7", "9"]


def test_an_unlabelled_total_may_hold_a_duration(save):
    lines = "".join(f"page {letter},{n + 1},00:0{n}:00\n" for n, letter in enumerate("uvwxy"))
    assert len(read(save(f"page,views,time\n{lines},15,00:02:00\n")).rows) == 5


@pytest.mark.parametrize("below", ["Total,24\n", "Mean,6\nSD,2.58\nN,4\n"])
def test_summaries_below_a_level_called_average(save, below):
    table = read(save("rating,votes\nPoor,3\nAverage,5\nGood,7\nGreat,9\n" + below))
    assert table["rating"] == ["Poor", "Average", "Good", "Great"]


def test_rows_that_are_all_too_long_are_pointed_out(save):
    assert "decimal commas" in read(save("shop,price\nu,1,5\nv,2,25\nu,3,75\n")).notes


def test_a_doubled_byte_order_mark(save):
    assert read(save("\ufeff\ufeff" + HEADER + DATA)).names == NAMES


def test_a_table_sorted_so_that_the_level_average_comes_last(save):
    rows = "".join(f"{look},{years}\n" for look in ("Plain", "Average") for years in (3, 2, 4, 3, 3))
    assert read(save("look,years\n" + rows))["look"] == ["Plain"] * 5 + ["Average"] * 5


def test_numbered_names_that_look_like_numbers_are_a_header(save):
    table = read(save("lat,-113.8.1,-111.3.1\n" + "".join(f"{row}.5,{250 + row},{260 - row}\n" for row in range(9))))
    assert table.names == ["lat", "-113.8.1", "-111.3.1"]


@pytest.mark.parametrize(("extra", "width"), [("", 1), (",,\n", 3), ("9,late, sorry,9.5\n", 3)])
def test_a_further_pass_skips_columns_only_in_a_plain_file(save, extra, width):
    rows = [f'{row},"a, b",{row}.5\n' for row in range(40)]
    source = open_source(save("n,note,size\n" + "".join([*rows[:20], extra, *rows[20:]])), Options())
    whole = pl.concat(source.batches())
    source.wanted = {"size"}
    further = pl.concat(source.batches())
    source.close()
    assert (further["size"].to_list(), further.width) == (whole["size"].to_list(), width)


@pytest.mark.parametrize("numbered", [True, False])
def test_a_row_of_responses_above_answers_of_any_kind(save, numbered):
    rows = [(str(7100 + n), *(["Yes", "No"][n % k > 0] for k in range(2, 7)), f"{n % 3}0-{n % 3}9") for n in range(40)]
    rows = [row if numbered else row[1:] for row in rows]
    names, stamps = ("id," if numbered else "") + "a?,b?,c?,d?,e?,Age", ("," if numbered else "") + "Response," * 5
    lines = "".join(",".join(row) + "\n" for row in rows)
    assert read(save(f"{names}\n{stamps}Response\n{lines}")).rows == rows


def test_options_that_look_like_values_below_their_question(save):
    ages = ["18-29", "30-39", "40-49", "50-59", "60-69", "70-79"]
    lines = "".join(f"{100 + n},{','.join(age * (n % 6 == at) for at, age in enumerate(ages))}\n" for n in range(36))
    table = read(save(f"id,Age,,,,,\n,{','.join(ages)}\n{lines}"))
    assert (table.names, len(table.rows)) == (["id", *(f"Age {age}" for age in ages)], 36)


def test_a_footnote_mark_below_names_that_are_years(save):
    rows = "".join(f"k{n},1.{n},3.5\n" for n in range(20))
    assert read(save(f"c,2019,2020\n{rows}y,2.5,²\nz,1.5,1.5\n")).frame.shape == (22, 3)
