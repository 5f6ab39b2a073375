import json

import pandas as pd
import pytest
from reading import read, refusal

RECORDS = [{"name": name, "n": n, "x": n + 0.5} for n, name in enumerate(["Ann", "Bo", "Cy", "Di"], 10)]
ROWS = [tuple(record.values()) for record in RECORDS]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
        "\ufeff" + json.dumps(RECORDS),
        json.dumps(RECORDS)[:-1] + ",]",
        "// exported\n" + json.dumps(RECORDS),
        f"```json\n{json.dumps(RECORDS)}\n```\n",
        LINES,
        LINES.replace("\n", "\n  \n").rstrip(),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({"status": "ok", "result": {"count": 4, "items": RECORDS}, "links": [{"next": None}]}),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
        json.dumps([list(RECORDS[0]), *ROWS]),
        "".join(json.dumps(row) + "\n" for row in [list(RECORDS[0]), *ROWS]),
        *(pd.DataFrame(RECORDS).to_json(orient=orient) for orient in ("columns", "index", "split")),
        pd.DataFrame(RECORDS).to_json(orient="table", index=False),
    ],
    ids=lambda text: text[:30],
)
def test_every_usual_shape_gives_the_same_table(save, text):
    table = read(save(text, "t.json"))
    assert (table.names, table.rows) == (["name", "n", "x"], ROWS)
    assert table.columns["name"].untyped


@pytest.mark.parametrize("key", ["x", 'a "b"'])
@pytest.mark.parametrize("late", [{}, {"n": None}, {"n": 0.5}, {"new": 1}, {"n": {"inner": 1}}, {"n": 2**70}, None])
def test_many_lines_give_the_table_of_the_same_records_in_a_list(save, key, late):
    records = [{"name": f"é{n}", "n": n, key: n % 2 == 0} for n in range(900)]
    records[600] = late
    lines = read(save("\n".join(map(json.dumps, records)), "t.jsonl"), memory="1MB")
    listed = read(save(json.dumps(records), "t.json"))
    assert (lines.columns, lines.frame.to_dicts()) == (listed.columns, listed.frame.to_dicts())


def test_records_under_their_keys_keep_the_keys(save):
    text = json.dumps({"ann": {"age": 30, "town": "Ulm"}, "bo": {"age": 41, "town": "Kiel"}})
    assert read(save(text, "t.json")).rows == [("ann", 30, "Ulm"), ("bo", 41, "Kiel")]


def test_json_is_recognised_without_its_suffix(save):
    assert read(save(LINES, "export.txt")).rows == ROWS


def test_objects_are_flattened_and_lists_are_json_text(save):
    records = [{"size": {"w": 1, "box": {"d": 2}}, "tags": ["a", 1], "size.w": 5}, {"size": None, "tags": []}, {}]
    table = read(save(json.dumps(records), "t.json"))
    assert table.names == ["size.w", "size.box.d", "tags", "size.w_2"]
    assert table.rows == [(1, 2, '["a",1]', 5), (None, None, "[]", None), (None,) * 4]
    assert table.columns["tags"].nested


def test_keys_that_are_data_do_not_become_columns(save):
    table = read(save(json.dumps([{"votes": {f"user{n}": 1}} for n in range(99)]), "t.json"))
    assert table.names == ["votes"]
    assert table.columns["votes"].nested


def test_values_keep_their_digits(save):
    text = '[{"id": 1700000000000000001, "big": 123456789012345678901234, "x": 3e-10}, {"x": NaN}, {"x": -Infinity}]'
    table = read(save(text, "t.json"))
    assert table.rows[0] == (1700000000000000001, "123456789012345678901234", 3e-10)
    assert table["x"][1:] == [None, float("-inf")]


@pytest.mark.parametrize("write", [json.dumps, lambda records: "\n".join(map(json.dumps, records))])
def test_the_last_record_may_bring_a_new_key_or_type(save, write):
    records = [{"a": n, "b": n, "c": None, "d": "é"} for n in range(5000)] + [{"a": 0.5, "b": "x", "c": 1, "e": True}]
    table = read(save(write(records), "t.json"), memory="1MB")
    assert table.batches > 3
    assert table.rows == [*((float(n), str(n), None, "é", None) for n in range(5000)), (0.5, "x", 1, None, True)]
    assert table.columns["b"].untyped


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (json.dumps(RECORDS)[:-1], "cut short"),
        (json.dumps(RECORDS)[:-9], "cut short"),
        (LINES[:-9], "cut short"),
        (LINES + "{'a': 1}\n" + LINES, "Line 5 "),
        ('[{"a": 1,},\n' + LINES * 3 + "]", "comma after the last item"),
        ("[]", "no data"),
        ("[{}]", "no data"),
        ('[{"a":' + "[" * 100 + "]" * 100 + "}]", "64 levels"),
        ('{"a":' * 100 + "1" + "}" * 100, "64 levels"),
        ("[" * 100_000, "64 levels"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_json_is_refused_with_its_cause(save, text, says):
    assert says in refusal(save(text, "t.json"))


DAYS = ["2024-01-01", "2024-01-02", "2024-01-03"]


@pytest.mark.parametrize(
    "document",
    [
        {"place": "Oslo", "units": {"day": "iso", "rain": "mm"}, "daily": {"day": DAYS, "rain": [0, 1, 2]}},
        {"about": {"place": "Oslo"}, "daily": {day: {"rain": n} for n, day in enumerate(DAYS)}},
        {day: n for n, day in enumerate(DAYS)},
        {"fields": ["day", "rain"], "rows": [[day, n] for n, day in enumerate(DAYS)]},
        [{"page": 1}, [{"day": day, "rain": n} for n, day in enumerate(DAYS)]],
    ],
)
def test_the_table_in_an_api_answer(save, document):
    assert read(save(json.dumps(document), "t.json")).rows == [(day, n) for n, day in enumerate(DAYS)]


@pytest.mark.parametrize("wrap", [dict, lambda scores: [{"scores": scores}], lambda scores: {"u": scores, "v": scores}])
def test_email_addresses_as_keys_do_not_become_column_names(save, wrap):
    document = wrap({"a@example.com": 1, "b@example.com": 2})
    assert "@" not in "".join(read(save(json.dumps(document), "t.json")).names)


@pytest.mark.parametrize(("late", "value"), [("true", "true"), ("2.5", 2.5), ('"x"', "x"), (str(2**130), str(2**130))])
def test_one_other_value_among_integers_is_kept(save, late, value):
    assert read(save(f'{{"a": null}}\n{{"a": 1}}\n{{"a": {late}}}\n', "t.jsonl"))["a"][-1] == value


def test_the_first_integer_that_a_float_would_round_is_kept_beside_earlier_fractions(save):
    text = '{"a": 0.5}\n' * 2_000 + '{"a": 1}\n' * 2_000 + f'{{"a": {2**53 + 1}}}\n'
    assert read(save(text, "t.jsonl"), memory="1MB")["a"][-1] == str(2**53 + 1)


def test_table_is_obeyed_or_refused_whatever_the_shape(save):
    path = save(json.dumps({"train": {"x": [1, 2, 3], "y": [4, 5, 6]}, "test": {"x": [7, 8], "y": [9, 0]}}), "t.json")
    assert read(path, table="test").rows == [(7, 9), (8, 0)]
    assert "there is no list 'tests'" in refusal(path, table="tests")
    assert read(save(pd.DataFrame(RECORDS).to_json(orient="split"), "t.json"), table="data").names == list(RECORDS[0])
    for one_table in ({"x": [1, 2], "y": [3, 4]}, {"x": 1}, [{"page": 1}, RECORDS]):
        assert "--table does not apply" in refusal(save(json.dumps(one_table), "t.json"), table="test")


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_the_index_of_pandas_is_kept_in_each_layout(save, orient):
    text = pd.DataFrame(RECORDS).set_index("name").to_json(orient=orient)
    assert read(save(text, "t.json")).rows == ROWS


@pytest.mark.parametrize("odd", ['"xy"', '{"p": 1, "q": 2}'])
def test_a_late_row_that_is_no_list_is_not_taken_apart(save, odd):
    path = save('["a", "b"]\n' + "[1, 2]\n" * 3000 + odd, "t.jsonl")
    assert "Some rows are lists and others are not" in refusal(path, memory="1MB")


def test_header_row_counts_rows_that_are_lists(tmp_path):
    (tmp_path / "rows.json").write_text(json.dumps([["x", "y"], ["a", "b"], *([n, 2 * n] for n in range(9))]))
    table = read(tmp_path / "rows.json", header_row=2)
    assert (table.names, len(table.rows)) == (["a", "b"], 9)
