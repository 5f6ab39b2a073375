"""Labels, few rows, coordinates and names that a report keeps back."""

import json
import re
import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import reportgen

SALARIES = [194_049, 200_363, 204_514, 273_002, 288_129]


def everything(report):
    data = json.loads(report.to_json())
    assert data.get("base", data)["dataset"]["failures"] == data.get("failures", []) == []
    return report.to_json() + report.to_html() + repr(report)


def named(labels, column="v", others=None, **options):
    frame = pl.DataFrame({column: labels, **dict.fromkeys(others or (), np.arange(len(labels)))})
    return {level.value for level in reportgen.profile(frame, **options).variables[column].frequencies}


@pytest.mark.parametrize(
    "stray",
    [
        "tested HIV positive",
        "Maria Garcia",
        "Thandiwe Dlamini",
        "SON IS IN PRISON",
        "先月から入院しています",
        "Dr. Okoro",
    ],
)
def test_one_off_wording_and_stray_names_are_counted_but_not_named(stray):
    report = reportgen.profile(pl.DataFrame({"team": ["ops"] * 40 + ["eng"] * 30 + [stray]}))
    team = report.variables["team"]
    assert stray not in everything(report)
    assert (team.distinct, team.other.count, team.other.value) == (3, 1, "1 withheld level")
    assert "1 label is counted but not named" in report.to_html()


@pytest.mark.parametrize(
    ("column", "common", "rare"),
    [
        ("country", ["France", "Peru"], "Sao Tome and Principe"),
        ("city", ["Flint", "Detroit"], "Ann Arbor"),
        ("fuel", ["petrol", "diesel"], "natural gas"),
        ("car name", ["ford gran torino", "fiat uno"], "amc ambassador brougham"),
    ],
)
def test_ordinary_rare_labels_are_named(column, common, rare):
    assert rare in named([*common * 30, rare], column)


def test_among_people_a_single_label_is_named_only_as_another_spelling():
    labels = [*["Female", "Male", "AB+"] * 30, "female", "Femael", "M", "Intersex", "AB-"]
    shown = {"Female", "Male", "AB+", "female", "Femael", "M"}
    assert named(labels, others=["salary"]) == named(labels, others=["patient_id"], exclude=["patient_id"]) == shown
    assert named(labels, others=["salary"], show=["v"]) == named(labels) == set(labels)


def test_a_withheld_label_is_in_no_order_filter_or_derived_column():
    frame = pl.DataFrame({"grade": [*["low", "high"] * 30, "on bail until June"], "n": range(61)})
    order = {"grade": ["low", "on bail until June", "high"]}
    report = reportgen.profile(frame, order=order, where="grade <> 'bail'", derive={"end": "right(grade, 4)"})
    assert not re.search("bail|June", everything(report))


def test_a_remark_among_numbers_is_quoted_only_if_it_recurs(tmp_path):
    cells = [*map(str, np.arange(300) * 1.5), *["not weighed"] * 4, "died on Friday"]
    (tmp_path / "t.csv").write_text("\n".join(["mass", *cells]))
    report = reportgen.profile(tmp_path / "t.csv")
    assert report.variables["mass"].unreadable == 5
    assert "not weighed" in everything(report)
    assert "Friday" not in everything(report)


def test_two_tables_withhold_alike():
    base = pl.DataFrame({"religion": [*["a", "b"] * 50, "Quaker", "Jain", "Druze"]})
    other = pl.DataFrame({"religion": [*["a", "b"] * 50, "Quaker", "Sikh", "Druze", "Druze"]})
    comparison = reportgen.compare(base, other)
    [shift] = comparison.data.variables
    assert (shift.new_levels.count, shift.vanished_levels.count) == (1, 1)
    assert not re.search("Quaker|Jain|Sikh", everything(comparison))


@pytest.fixture
def staff():
    pay = [*SALARIES, *np.random.default_rng(0).integers(30_000, 400_000, 100)]
    return pl.DataFrame({"dept": ["board"] * 5 + ["ops", "eng"] * 50, "salary": list(map(int, pay))})


@pytest.mark.parametrize(
    "options",
    [
        {"by": "dept"},
        {"target": "salary", "no_models": True},
        {"where": "dept = 'board'"},
        {"where": "salary = 194049"},
    ],
    ids=str,
)
def test_the_values_of_a_few_people_are_no_statistics(staff, options):
    text = everything(reportgen.profile(staff, **options)).replace(",", "")
    assert [pay for pay in (*SALARIES, sum(SALARIES) // 5) if str(pay) in text] == []


def test_show_overrules_few_rows(staff):
    assert reportgen.profile(staff[:5], show=["salary"]).variables["salary"].stats.median == 204_514


def test_a_few_things_have_a_mean_but_no_box(staff):
    things = staff.rename({"salary": "mass"})
    [small] = [group for group in reportgen.profile(things, by="dept").data.groups.groups if group.rows == 5]
    assert (small.means, small.boxes) == ({"mass": pytest.approx(sum(SALARIES) / 5)}, {})
    mass = reportgen.profile(things[:5]).variables["mass"]
    assert (mass.box, mass.stats.max) == (None, 288_129)


def test_coordinates_are_no_finer_than_the_map():
    rng = np.random.default_rng(0)
    lat, lon = np.append(rng.normal(51.5, 0.05, 300), 55.953251), np.append(rng.normal(-0.1, 0.05, 300), -3.188267)
    frame = pl.DataFrame({"home_lat": lat, "home_lon": lon, "rent": 40 * lat + rng.normal(size=301)})
    report = reportgen.profile(frame, target="rent", clusters=2, derive={"north": "home_lat + 0"})
    assert not re.search(r"55\.95[23]|3\.188", everything(report))
    stats = report.variables["home_lat"].stats
    assert (stats.max, stats.mean) == (55.95, pytest.approx(lat.mean(), rel=1e-12))
    assert report.variables["home_lat"].distinct == 301
    assert reportgen.profile(frame, show=["home_lat"]).variables["home_lat"].stats.max == 55.953251


@pytest.mark.parametrize(
    ("names", "point", "spread", "centre"),
    [
        (("Easting", "Northing", "kind"), (612_345.0, 987_654.0), 9_000, 613_000),
        (("X Coordinate", "Y Coordinate", "kind"), (1_204_321.0, 1_951_234.0), 9_000, 1_205_000),
        (("X", "Y", "ward"), (612_345.25, 987_654.5), 9_000, 613_000),
        (("POINT_X", "POINT_Y", "district"), (14.123456, 56.654321), 0.05, 14.13),
    ],
)
def test_grid_coordinates_and_points_of_a_map_are_rounded(names, point, spread, centre):
    rng = np.random.default_rng(0)
    east, north = (np.append(far - spread * (1 + rng.random(300)), far) for far in point)
    frame = pl.DataFrame(dict(zip(names, (east, north, rng.choice(["a", "b"], 301)), strict=True)))
    report = reportgen.profile(frame)
    assert report.variables[names[0]].stats.max == centre
    assert not any(f"{far:.6f}".rstrip("0.") in everything(report).replace(",", "") for far in point)


def test_x_and_y_that_are_no_places_stay_exact():
    rng = np.random.default_rng(0)
    x, y = rng.normal(50, 1, (2, 200))
    assert reportgen.profile(pl.DataFrame({"x": x, "y": y})).variables["x"].stats.max == x.max()
    frame = pl.DataFrame({"sales_x": x * 1e4, "sales_y": y * 1e4, "city": ["a", "b"] * 100})  # as a join names them
    assert reportgen.profile(frame).variables["sales_x"].stats.max == x.max() * 1e4


def test_a_latency_is_not_rounded():
    assert reportgen.profile(pl.DataFrame({"lat": np.arange(1, 50) / 1000})).variables["lat"].stats.min == 0.001


def test_postcodes_are_private_among_people_only():
    codes = ["T5K 2N1", "T2P 2T3", "T3B 1Y7"] * 10
    assert named(codes, "PostalCode", others=["salary"]) == set()
    assert named(codes, "PostalCode", others=["rainfall"]) == set(codes)


def test_a_derived_column_is_as_private_as_its_source():
    frame = pl.DataFrame({"email": ["kiwi@example.org", "emu@example.org", "moa@example.net"] * 10})
    derive = {"who": "split_part(email, '@', 1)", "loud": "upper(who)"}
    assert not re.search("(?i)kiwi", everything(reportgen.profile(frame, derive=derive)))
    assert "KIWI" in everything(reportgen.profile(frame, derive=derive, show=["who"]))


def test_a_label_is_not_spoilt_by_a_private_value_inside_it():
    beers = ["American Amber", *(f"Brew {n}" for n in range(59))]
    styles = ["American Amber / Red Ale", "Stout"]
    report = reportgen.profile(pl.DataFrame({"beer": beers, "style": styles * 30}))
    assert [level.value for level in report.variables["style"].frequencies] == styles


def test_column_names_that_are_personal_are_replaced():
    rng = np.random.default_rng(0)
    hours = rng.normal(size=50)
    report = reportgen.profile(pl.DataFrame({"Maria Garcia": hours, "John Deere tractors": hours * 2}))
    assert list(report.variables) == ["(column 1)", "John Deere tractors"]
    assert "Garcia" not in everything(report)
    logins = pl.DataFrame({"kiwi@example.org": [f"u{n}@example.org" for n in range(20)], "hunter2": ["a", "b"] * 10})
    assert not re.search("kiwi|hunter2", everything(reportgen.profile(logins)))


def test_tables_named_after_people_are_not_named(tmp_path):
    with closing(sqlite3.connect(tmp_path / "hours.sqlite")) as database, database:
        for name in ("maria_garcia", "Barbara", "totals"):
            database.execute(f"CREATE TABLE {name} AS SELECT 1 AS hours")
    text = everything(reportgen.profile(tmp_path / "hours.sqlite"))
    assert not re.search("garcia|Barbara", text)
    assert "“totals”" in text


def test_sheets_named_after_people_are_not_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "hours.xlsx") as book:
        for name in ("Maria Garcia", "Review John Smith", "Barbara"):
            book.add_worksheet(name).write_column(0, 0, ["hours", *range(20)])
    text = everything(reportgen.profile(tmp_path / "hours.xlsx"))
    assert not re.search("Garcia|Smith|Barbara", text)


def test_parts_of_names_and_case_numbers_are_private():
    rng = np.random.default_rng(0)
    case = rng.integers(300, size=1_200)
    frame = pl.DataFrame(
        {
            "Name_Middle": rng.choice(["Lemell", "Roderick", "Quan", "Tyrese", "Odell"], 1_200),
            "Docket_Number": [f"CP-23-{number}-22" for number in case],
            "Court": [f"15CR{50_000 + 7 * number:06}" for number in case],
        }
    )
    assert all(variable.private for variable in reportgen.profile(frame).variables.values())


def test_people_among_vendors_are_withheld():
    firms = [f"{name} Supplies Ltd" for name in ("Acme", "Apex", "Brill", "Crown", "Delta", "Eagle", "Fox", "Gem")]
    people = ["Michael Nogueira", "Exors Of Mrs Patricia Pollard"]
    assert named(firms * 20 + people * 2, "Vendor Name") == set(firms)
    assert named([*firms, "OKONJO, BYRON"] * 20 + ["Albin Gräns"], "Grantee") == set(firms)


def test_notes_typed_about_people_show_only_common_wording():
    typed = [f"PAID/{chr(65 + at % 26)}{at}" for at in range(200)] + ["CASH/Q.HARRIS"] * 6 + ["KEITH DAY"] * 90
    assert named([*typed, *["TIME SERVED"] * 400], "reason", others=["arrested"]) == {"TIME SERVED"}


@pytest.mark.parametrize("name", ["namefirst", "NAMELAST", "namemiddle"])
def test_a_name_column_written_as_one_word_is_private(name):
    frame = pl.DataFrame({name: ["Okonjo", "Vlk", "Brzezny", "Tuala"] * 50})
    assert reportgen.profile(frame).variables[name].private


def addresses(odd, label):
    streets = [f"{number} Mill Street, Port Louis" for number in range(1, 60)]
    return pl.DataFrame({"address": [odd, *streets], "district": [label, "Moka"] * 30})


def test_a_town_given_as_an_address_does_not_spoil_a_label(tmp_path):
    frame = addresses("Port Louis", "Port Louis North")
    report = reportgen.profile(frame)
    assert {level.value for level in report.variables["district"].frequencies} == {"Port Louis North", "Moka"}
    assert "Mill Street" not in everything(report)
    shifts = reportgen.compare(report.save(tmp_path / "saved.json"), frame).data.variables
    assert not any(shift.new_levels and shift.new_levels.count for shift in shifts)


@pytest.mark.parametrize("home", ["Ivy Cottage", "9 Mill Street"])
def test_an_address_inside_a_label_is_removed(home):
    assert home not in everything(reportgen.profile(addresses(home, f"Round to {home}")))


def test_a_few_emails_are_withheld_without_their_column():
    shops = [f"shop{at}" for at in range(300)] * 3 + ["corner store"] * 50 + ["PAYPAL ann.lee@example.org"] * 40
    report = reportgen.profile(pl.DataFrame({"merchant": shops}))
    assert "corner store" in everything(report)
    assert "ann.lee" not in everything(report)
    assert "“merchant” seems to hold a few email addresses" in [finding.headline for finding in report.findings]


def test_stray_emails_do_not_vouch_for_the_other_values():
    cells = [f"+44 20 7946 {at:04}" for at in range(300)] * 3 + ["ann.lee@example.org"]
    assert reportgen.profile(pl.DataFrame({"reach": cells})).variables["reach"].private


def test_a_hidden_name_is_withheld_in_other_columns():
    agents = ["Mary Smith", "John Brown", "Anna Miller", "Peter Jones", "Zorana Quill"] * 40
    firms = ["Acme Farming", "Valley Growers", "North Orchards", "Acme Farming", "Zorana Quill"] * 40
    page = everything(reportgen.profile(pl.DataFrame({"agent_name": agents, "filed_under": firms})))
    assert "Quill" not in page
    assert "Valley Growers" in page


def test_the_other_half_of_a_name_is_hidden_however_unfamiliar():
    surnames = ["Fifita", "Ngata", "Tuilagi", "Quaye"]
    towns = ["Otaki", "Levin", "Foxton", "Bulls"]
    frame = pl.DataFrame({"Xq_First": ["Maria", "John", "Priya", "Ahmed"], "Xq_Last": surnames, "Xq_Base": towns})
    frame = pl.concat([frame] * 20)
    text = everything(reportgen.profile(frame))
    assert not any(surname in text for surname in surnames)
    assert all(town in text for town in towns)
    assert "Tuilagi" in everything(reportgen.profile(frame, show=["Xq_Last"]))


@pytest.mark.parametrize(
    ("column", "person"),
    [
        ("firm", "Maria Garcia"),
        ("firm", "Maria T Ngata"),
        ("firm", "AROHA T. NGATA, ESQ."),
        ("firm", "Law Office of Aroha Ngata"),
        ("business", "Aroha Ngata t/a Kiwi Cleaning Services"),
        ("customer_name", "Ngata, Aroha"),
        ("v", "Refund to Maria J. Garcia"),
    ],
)
def test_a_person_among_firms_is_withheld_however_many_rows_they_have(column, person):
    firms = ["Acme Ltd", "Globex Inc", "Initech Group", "Umbrella Corp", "John Smith Holdings", "Hooli LLC"]
    assert named([*firms, person] * 20, column) == set(firms)


def test_a_list_of_degrees_names_nobody():
    degrees = ["Professional degree (MD, DDS, DVM, JD)", "None", "Doctorate"]
    assert named(degrees * 20) >= {degrees[0], degrees[2]}


def test_a_firm_is_withheld_where_it_joins_a_hidden_given_name_and_surname():
    firms = ["Aroha Ngata", "Blue Heron", "Acme Ltd"]
    people = {"first_name": ["Aroha", "Tane", "Sione"], "last_name": ["Ngata", "Quaye", "Fifita"]}
    report = reportgen.profile(pl.concat([pl.DataFrame({"firm": firms, **people})] * 20))
    assert {level.value for level in report.variables["firm"].frequencies} == set(firms[1:])


def test_a_hidden_surname_spoils_no_firm_that_shares_it():
    surnames = ["Smith", "Jones", "Miller", "Garcia", "North-East"] * 40
    frame = pl.DataFrame({"last_name": surnames, "carrier": ["North-East Freight Inc", "Acme Ltd"] * 100})
    assert "North-East Freight Inc" in everything(reportgen.profile(frame))
