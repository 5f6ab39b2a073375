"""Separators, quotes, line ends, encodings and compression."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import read, refusal


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", [("1,5", "2,5"), ("3,5", "4,5")]),
        ("a;b, net\nx;2,5\ny;4,5\n", [("x", "2,5"), ("y", "4,5")]),
        ("x;1,5\ny;2,5\nz;3,5\n", [("x", "1,5"), ("y", "2,5"), ("z", "3,5")]),
        ("Sales, 2024\nUnit, euro\na;b\nx;1,5\ny;2,5\n", [("x", "1,5"), ("y", "2,5")]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [("1", "a;b;c"), ("2", "d;e;f")]),
        ("1,a|b,3\n2,c|d,4\n", [("1", "a|b", "3"), ("2", "c|d", "4")]),
        ("a\tb\nx, y\t1\nz, w\t2\n", [("x, y", "1"), ("z, w", "2")]),
        ("sep=|\na|b\n1,2|3\n", [("1,2", "3")]),
        ("a||b\n1||2\n3||4\n", [("1", "2"), ("3", "4")]),
        ("1::20::5\n2::30::4\n", [("1", "20", "5"), ("2", "30", "4")]),
        ("a~b\n1~2\n", [("1", "2")]),
        ("  x    y   z\n  1  2.5   a\n 10  3.5   b\n", [("1", "2.5", "a"), ("10", "3.5", "b")]),
        ("x y\n1,5 2,5\n3,5 4,5\n", [("1,5", "2,5"), ("3,5", "4,5")]),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n", [(" 1 ", " 2 "), (" 3 ", " 4 ")]),
        ("price\n1,5\n2,25\n3\n", [("1,5",), ("2,25",), ("3",)]),
        ("name\nLee, Ann\nDiaz, Bo\nKim, Cy\n", [("Lee, Ann",), ("Diaz, Bo",), ("Kim, Cy",)]),
        ("body mass\n5 kg\n7 kg\n", [("5 kg",), ("7 kg",)]),
        ("seen at\n2024-01-01 10:00\n2024-01-02 11:00\n", [("2024-01-01 10:00",), ("2024-01-02 11:00",)]),
        ("a,b\n1\n2,3\n4\n", [("1", None), ("2", "3"), ("4", None)]),
        ("a,b\n1,2,\n3,4,\n", [("1", "2"), ("3", "4")]),
        ("a,b\r1,2\r3,4\r", [("1", "2"), ("3", "4")]),
        ("a,b\r\r\n1,2\r\r\n3,4\r\r\n", [("1", "2"), ("3", "4")]),
        ("a,b\n1,2\r\n3,4\r5,6", [("1", "2"), ("3", "4"), ("5", "6")]),
        ("a,b\n1,x\ry\n2,z\r3,w\r\r4,u\n5,v\rw", [("1", "x\ny"), ("2", "z"), ("3", "w"), ("4", "u"), ("5", "v\nw")]),
        ('a,b,c\r1,"x\ny",2\r3,"z\nw",4\r', [("1", "x\ny", "2"), ("3", "z\nw", "4")]),
        ('a,b,c\n1,"x\ny",2\r3,"z\nw",4\r', [("1", "x\ny", "2"), ("3", "z\nw", "4")]),
        ('# made\nby us\r\n\n"a\rA",b\n1,2\n3,4\n5,6\n', [("1", "2"), ("3", "4"), ("5", "6")]),
        ("a b\n1 2\r3 4\n", [("1", "2"), ("3", "4")]),
        ("a\n1\r2\n3\n", [("1",), ("2",), ("3",)]),
        ('a,b\r\n1,"x\r\ny"\r\n', [("1", "x\ny")]),
        ('a,b\n27" tv,1\n32" tv,2\nradio,3\n', [('27" tv', "1"), ('32" tv', "2"), ("radio", "3")]),
        ('a,b\n"Big" Joe,1\n"x, y",2\n', [('"Big" Joe', "1"), ("x, y", "2")]),
        ('a,b\n""The Mill", Unit 2, Leeds",1\nz,2\n', [('"The Mill", Unit 2, Leeds', "1"), ("z", "2")]),
        ('a,b,c\n"27" tv",1,"x"\nz,2,y\n', [('27" tv', "1", "x"), ("z", "2", "y")]),
        ('a,b\n"say "hi" now",1\nz,2\n', [('say "hi" now', "1"), ("z", "2")]),
        ('a,b\n"say \\"hi\\", Bo",1\nz,2\n', [('say "hi", Bo', "1"), ("z", "2")]),
        ('a,b\n"open,1\ny,2\n"z",3\n', [('"open', "1"), ("y", "2"), ("z", "3")]),
        ('a,b\nx,0\n"open,1\ny,2\nz,3\n', [("x", "0"), ('"open', "1"), ("y", "2"), ("z", "3")]),
        ('a, b\n1, "x, y"\n2, "z"\n', [("1", "x, y"), ("2", "z")]),
        ("'a','b'\n'x, y',1\n'z',2\n", [("x, y", "1"), ("z", "2")]),
        ('zip,n\n="00501",1\n="02134",2\n', [("00501", "1"), ("02134", "2")]),
        ('a,b\n"",1\n" ",2\n', [(None, "1"), (" ", "2")]),
        ('"a,b,c"\n"1,""x, y"",2"\n"3,z,4"\n', [("1", "x, y", "2"), ("3", "z", "4")]),
        ('"a,b"\n"x,2"\n"z,4"\n', [("x", "2"), ("z", "4")]),
        ('"weight,kg"\n"1,5"\n"2,25"\n', [("1,5",), ("2,25",)]),
        ('"last,first"\n"Oak,Ann"\n"Elm,Bo"\n', [("Oak,Ann",), ("Elm,Bo",)]),
        ('a,b,c\n"1,""x, y"",2"\n3,z,4\n', [("1", "x, y", "2"), ("3", "z", "4")]),
        ('tags\n"a,b,c"\n"d,e,f"\n', [("a,b,c",), ("d,e,f",)]),
        ("name,number\n1,2\n3,4\n\0", [("1", "2"), ("3", "4")]),
        ("a,b\nx^2,1\n", [("x^2", "1")]),
    ],
    ids=lambda value: value[:36] if isinstance(value, str) else "",
)
def test_cells_come_out_as_their_writer_meant(save, text, rows):
    assert read(save(text)).rows == rows


def test_the_delimiter_option(save):
    assert read(save("a,b\tc\n1,2\t3\n"), delimiter=",").names == ["a", "b\tc"]
    assert read(save("a,b\tc\n1,2\t3\n"), delimiter="\\t").names == ["a,b", "c"]
    assert read(save('a§b\n"1§2"§3\n'), delimiter="§").rows == [("1§2", "3")]
    assert "--delimiter" in refusal(save("a\n1\n"), delimiter="")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a;b\n1,234;2\n", True), ("a;b\n1,234;2.5\n", False), ("a\tb\n1,5\t2\n", True), ('a,b\n"1,234",2\n', False)],
)
def test_the_dialect_hints_at_decimal_commas(save, text, expected):
    assert read(save(text)).decimal_comma is expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("cell", ["£1.50", "21.5°", "–", "Côte-d’Or", "1\xa0234,50 €"])
def test_usual_encodings_need_no_option(save, encoding, cell):
    text = "site;value\n" + "".join(f"yard {n};{cell}\n" for n in range(40))
    table = read(save(text.encode(encoding)))
    assert (table.names, set(table["value"])) == (["site", "value"], {cell})
    assert ("Windows-1252" in table.notes) == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_in_a_late_batch(save, encoding):
    table = read(save(("n,town\n" + "1,Ulm\n" * 60_000 + "2,Köln\n" * 9000).encode(encoding)), memory="4MB")
    assert table.batches > 5
    assert table["town"] == ["Ulm"] * 60_000 + ["Köln"] * 9000


def test_other_encodings_are_named_by_option(save):
    path = save(("имя,город\n" + "Иван,Москва\n" * 20).encode("cp1251"))
    assert "--encoding" in refusal(path)
    assert read(path, encoding="cp1251").rows[0] == ("Иван", "Москва")
    assert "--encoding" in refusal(path, encoding="utf-8")
    assert "not known" in refusal(path, encoding="zlib")
    assert "--encoding" in refusal(save("a,b\n1,2\n".encode("utf-16-le")))


def zipped(data, **others):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in {"export/data.csv": data, **others}.items():
            writer.writestr(name, content)
    return archive.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": zipped,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_text_streams_and_is_refused_when_cut_short(save, suffix):
    packed = PACKERS[suffix](("n;town\n" + "".join(f"{n};Köln\n" for n in range(20_000))).encode("cp1252"))
    table = read(save(packed, f"t.csv.{suffix}"), memory="2MB")
    assert table.batches > 3
    assert table.rows == [(str(n), "Köln") for n in range(20_000)]
    assert "cut short" in refusal(save(packed[:-40], f"t.csv.{suffix}"))


def test_an_archive_gives_its_largest_table_and_counts_the_others(save):
    path = save(
        zipped("a\n1\n2\n", **{"b.csv": "b\n1\n", "README.txt": "words " * 99, "__MACOSX/._x.csv": "x" * 99}), "t.zip"
    )
    table = read(path)
    assert table.names == ["a"]
    assert "File 1 of 2" in table.notes
    assert ".csv" not in table.notes
    assert read(path, table="2").names == ["b"]
    assert read(path, table="b.csv").names == ["b"]
    assert "Did you mean 'b.csv'" in refusal(path, table="bb.csv")


@settings(max_examples=40)
@given(
    cells=st.lists(st.text('ab ,;"\n\t|é', min_size=1, max_size=8).map("x{}".format), min_size=1, max_size=30),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_batches_may_end_anywhere_in_what_the_csv_module_writes(tmp_path_factory, cells, separator, quoting, line_end):
    rows = [(str(n), cells[n % len(cells)], f"{n}.5") for n in range(3000)]
    path = tmp_path_factory.mktemp("dialect") / "t.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=line_end)
        writer.writerows([("n", "text", "half"), *rows])
    table = read(path, memory="1MB")
    assert table.batches > 1
    assert table.rows == rows


def test_inch_marks_and_quoted_line_breaks_across_batches(save):
    rows = [(str(n), f'{n}" tv' if n % 3 else "two\nlines") for n in range(9000)]
    text = "n,item\n" + "".join(f'{n},"{item}"\n' if "\n" in item else f"{n},{item}\n" for n, item in rows)
    assert read(save(text), memory="1MB").rows == rows


def test_an_error_in_a_late_batch_names_its_line(save):
    text = "Title\n\na,b\n" + '1,"x\ny"\n' * 5000 + "1,2,3\n"
    assert "Line 10,004 " in refusal(save(text), memory="1MB")


@pytest.mark.parametrize("padding", range(4))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_encoding_is_found_wherever_its_sample_ends(save, encoding, padding):
    text = "a" * padding + "n,town\n" + "1,北京🙂成都\n" * 9000
    assert set(read(save(text.encode(encoding)))["town"]) == {"北京🙂成都"}


def test_feather_1_is_refused_by_name(save):
    assert "version 1 of Feather" in refusal(save(b"FEA1" + bytes(40) + b"FEA1", "t.feather"))


@pytest.mark.parametrize("memory", ["1MB", "1GB"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("every", [1, 3, 700])
def test_a_carriage_return_inside_a_full_record_stays_in_its_cell(save, memory, line_end, every):
    posts = ["plain" if n % every else f"read\r\r#this {n}" for n in range(2_000)]
    lines = ["id,post,place,likes", *(f'{n},{post},"Ulm, DE",{n % 7}' for n, post in enumerate(posts))]
    table = read(save(line_end.join(lines)), memory=memory)
    assert table.rows == [(str(n), post.replace("\r", "\n"), "Ulm, DE", str(n % 7)) for n, post in enumerate(posts)]
    assert "carriage return" in table.notes


@pytest.mark.parametrize("memory", ["1GB", "4MB"])
def test_a_comma_file_that_a_spreadsheet_saved_with_semicolons(tmp_path, memory):
    notes = ["plain", "one, two", "one; two", "two\nlines"]
    rows = [(f"#{at}", str(at % 7), notes[at % 4], "x") for at in range(40_000)]
    original, saved = io.StringIO(), io.StringIO()
    csv.writer(original, lineterminator="\n").writerows([("name", "count", "note", "mark"), *rows])
    parts = [[*line.split(";"), ""][:2] for line in original.getvalue().splitlines()]
    csv.writer(saved, delimiter=";").writerows(parts)
    (tmp_path / "orders.csv").write_bytes(saved.getvalue().encode())
    table = read(tmp_path / "orders.csv", memory=memory)
    assert (table.names, table.rows) == (["name", "count", "note", "mark"], rows)
