import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen

SHOP = {"orders.customer_id>customers.id", "orders.product_id>products.id"}


def links(tables, **options):
    frames = {name: pl.DataFrame(columns) for name, columns in tables.items()}
    return {
        f"{link.table}.{'+'.join(link.columns)}>{link.parent}.{'+'.join(link.parent_columns)}"
        for link in reportgen.catalog(frames, **options).links
    }


def joined(children, parents, **options):
    tables = {"sales": pl.DataFrame({"shop_id": children}), "shops": pl.DataFrame({"shop_id": parents})}
    return reportgen.catalog(tables, **options)


def test_counters_that_fit_inside_each_other_are_no_links(shop):
    assert links(shop) == SHOP


@pytest.mark.parametrize("name", ["orders", "total_orders", "days_per_order", "warehouse_id"])
def test_small_numbers_that_mention_a_table_are_no_links(shop, name):
    shop["customers"] = shop["customers"].with_columns((pl.col("id") % 9 + 1).alias(name))
    assert links(shop) == SHOP


@pytest.mark.parametrize("name", ["Unnamed: 0", "index", "row_id"])
def test_row_numbers_are_no_links(shop, name):
    assert links({table: rows.with_row_index(name) for table, rows in shop.items()}) == SHOP


@pytest.mark.parametrize("codes", [[f"X{n}Q" for n in range(50)], [1000 + n * n * 7 + n % 3 for n in range(50)]])
def test_labels_and_scattered_numbers_need_no_name(codes):
    assert links({"trips": {"dest": codes[5:25] * 9}, "places": {"faa": codes}}) == {"trips.dest>places.faa"}


def test_a_counter_with_a_gap_is_still_a_counter():
    assert (
        links({"results": {"grid": [*range(1, 90)] * 3}, "notes": {"id": [*range(1, 80), *range(5000, 5100)]}}) == set()
    )


def test_words_that_all_tables_share_are_ignored(shop):
    assert len(links({f"shop_{name}_2024": rows for name, rows in shop.items()})) == len(SHOP)


def test_a_parent_that_was_loaded_three_times_is_still_a_parent():
    assert joined([*range(1, 21)] * 5, [*range(1, 21)] * 3).links[0].joined_rows == 300


def test_a_key_that_repeats_by_year_is_joined_with_the_year():
    teams = {"team_id": [*range(1, 31)] * 3, "year": np.repeat([2020, 2021, 2022], 30)}
    games = {name: [*values] * 4 for name, values in teams.items()}
    assert links({"games": games, "teams": teams}) == {"games.team_id+year>teams.team_id+year"}


def test_a_junction_table_does_not_own_the_key_that_its_name_starts_with():
    tables = {"part": {"partkey": range(1, 41)}, "partsupp": {"partkey": [*range(1, 41)] * 2}}
    assert links(tables) == {"partsupp.partkey>part.partkey"}


def test_a_table_may_refer_to_itself():
    staff = {"id": range(1, 41), "manager_id": [None, *(n // 4 + 1 for n in range(39))], "grade": [1, 2] * 20}
    assert links({"staff": staff}) == {"staff.manager_id>staff.id"}


def test_a_one_to_one_link_points_at_the_table_that_it_names():
    tables = {"film_text": {"film_id": range(1, 31)}, "film": {"film_id": range(1, 31)}}
    assert links(tables) == {"film_text.film_id>film.film_id"}


def test_a_composite_key_is_found_and_counted():
    seasons = pl.DataFrame(
        [(year, team) for year in range(2000, 2020) for team in "ABCDE"], ["year", "team"], orient="row"
    )
    games = pl.concat([seasons] * 3 + [pl.DataFrame({"year": [1999], "team": ["A"]})]).select("team", "year")
    [link] = reportgen.catalog({"games": games, "teams": seasons}).links
    assert (link.table, link.columns, link.parent_columns) == ("games", ["year", "team"], ["year", "team"])
    assert (link.orphans, link.joined_rows, link.cardinality) == (1, 300, "one-to-many")


@settings(max_examples=10)
@given(st.lists(st.none() | st.integers(1, 30), max_size=60), st.lists(st.integers(1, 25), max_size=8))
def test_counts_are_those_of_a_real_join(more_children, more_parents):
    children, parents = [*range(1, 16), *range(1, 16), *more_children], [*range(1, 21), *more_parents]
    [link] = joined(children, parents).links
    ours, theirs = pd.DataFrame({"key": children}).dropna(), pd.DataFrame({"key": parents})
    assert link.empty == children.count(None)
    assert link.orphans == (~ours.key.isin(theirs.key)).sum()
    assert link.unused_parents == (~theirs.key.isin(ours.key)).sum()
    assert link.joined_rows == len(ours.merge(theirs))
    assert link.multiplied == ours.key.isin(theirs.key[theirs.key.duplicated()]).sum()


def test_keys_too_many_for_the_memory_are_counted_exactly():
    children = np.random.default_rng(0).integers(1, 61_000, 80_000)
    [link] = joined(children, np.arange(1, 60_001), memory="2MB").links
    assert link.orphans == (children > 60_000).sum()
    assert link.unused_parents == 60_000 - len(np.unique(children[children <= 60_000]))


def test_case_and_padding_are_told_apart_from_absence():
    parents = [f"AB{n}" for n in range(20)] + ["7"]
    catalog = joined([*parents, *parents, "ab1", "ab1", "AB2 ", "007", "7.0", "ZZ"], parents)
    [link], [finding] = catalog.links, catalog.findings
    assert (link.orphans, link.but_for_case, link.but_for_padding) == (6, 2, 3)
    assert (finding.kind, finding.severity) == ("orphans", "high")
    assert "2 would match but for letter case and 3 would match but for padding" in finding.message


def test_keys_of_another_type_are_reported():
    catalog = joined([str(n) for n in range(1, 21)] * 2, range(1, 21))
    assert (catalog.links[0].types, catalog.links[0].orphans) == (("text", "numbers"), 0)
    assert "but for its type" in catalog.findings[0].message


def test_long_ids_keep_their_last_digit():
    parents = [2**60 + 2 * n for n in range(30)]
    assert joined([*parents, *parents, 2**60 + 1], parents).links[0].orphans == 1


def test_a_repeated_parent_multiplies_rows():
    children, parents = [*range(1, 21)] * 3, [*range(1, 21), 1, 1]
    [finding] = joined(children, parents).findings
    assert finding.kind == "join_fanout"
    assert "3 rows (5%) of “sales” up to 3 times and adds 6 rows" in finding.message
    assert joined(children, parents, silence="join_fanout").findings == []


def test_the_table_at_fault_is_not_called_sound():
    catalog = joined([*range(1, 25)] * 3, [*range(1, 21), 1, 1])
    kinds = {name: {each.kind for each in table.findings} for name, table in catalog.tables.items()}
    assert "orphans" in kinds["sales"] - kinds["shops"] and "join_fanout" in kinds["shops"] - kinds["sales"]
    assert catalog.to_html().count("Not ready to rely on.") == 2
    assert [each.kind for each in catalog.data.foremost if each.headline.count("Joining")] == ["orphans", "join_fanout"]


def test_tables_about_the_same_parent_are_siblings():
    seasons = pl.DataFrame({"player_id": [*range(1, 41)] * 5, "year": np.repeat(range(2020, 2025), 40)})
    tables = {"players": {"player_id": range(1, 41)}, "batting": seasons, "fielding": seasons.head(120)}
    assert links(tables) == {f"{name}.player_id>players.player_id" for name in ("batting", "fielding")}


def test_lines_of_an_order_are_the_parent_of_their_returns():
    lines = pl.DataFrame({"order_id": [*range(1, 41)] * 3, "line_no": np.repeat([1, 2, 3], 40)})
    tables = {"orders": {"order_id": range(1, 41)}, "order_lines": lines, "returns": lines.head(100)}
    assert "returns.order_id+line_no>order_lines.order_id+line_no" in links(tables)


def test_the_parents_code_is_chosen_where_it_fits_better_than_its_id():
    codes = [*range(1, 15), *range(40, 46)]
    tables = {"regions": {"id": range(1, 21), "code": codes}, "towns": {"region": codes * 4}}
    assert links(tables) == {"towns.region>regions.code"}


def test_a_column_may_leave_out_the_prefix_that_its_table_shares():
    ids = {"id": range(1, 21)}
    tables = {"shop_item": ids, "blog_item": ids, "shop_sale": {"item_id": [*range(1, 16)] * 3}}
    assert links(tables) == {"shop_sale.item_id>shop_item.id"}


def test_a_junction_with_an_id_is_not_the_thing_that_ends_its_name():
    tables = {"role": {"id": range(1, 11)}, "user_role": {"id": range(1, 41), "role_id": [*range(1, 11)] * 4}}
    assert links(tables | {"user": {"role_id": [1, 2, 3] * 4}}) == {"user_role.role_id>role.id", "user.role_id>role.id"}


def test_a_table_about_a_subtype_refers_to_the_subtype():
    vendors = [*range(30, 50)]
    tables = {"party": {"party_id": range(1, 90)}, "vendor": {"party_id": vendors}}
    assert "vendor_terms.party_id>vendor.party_id" in links(tables | {"vendor_terms": {"party_id": vendors * 3}})


def test_a_chain_of_rows_is_a_link_and_a_second_id_is_not():
    visits = {"visit_id": range(1, 41), "previous_visit_id": [None, *range(1, 40)], "old_visit_id": range(40, 0, -1)}
    assert links({"visits": visits}) == {"visits.previous_visit_id>visits.visit_id"}


@pytest.mark.parametrize(("more", "parent"), [([], "seller"), ([900], "party")])
def test_rows_that_all_lie_in_a_rare_subtype_refer_to_the_nearest(more, parent):
    tables = {"party": range(1, 5001), "employee": range(101, 401), "seller": range(201, 301)}
    tables["quota"] = [*range(201, 291)] * 3 + more
    assert links({name: {"party_id": ids} for name, ids in tables.items()}) == {
        "employee.party_id>party.party_id",
        "seller.party_id>employee.party_id",
        f"quota.party_id>{parent}.party_id",
    }


def test_a_table_of_further_columns_is_no_subtype():
    tables = {"party": range(1, 101), "login": range(1, 61), "visit": [*range(1, 51)] * 3}
    assert "visit.party_id>party.party_id" in links({name: {"party_id": ids} for name, ids in tables.items()})


def test_two_lists_whose_codes_overlap_by_chance_are_not_linked():
    random = np.random.default_rng(0)
    tables = {name: {"icd_code": random.permutation(1000)[:size]} for name, size in (("ills", 650), ("cures", 600))}
    assert links(tables) == set()


@pytest.mark.parametrize("name", ["owner", "orders_for", "num_orders", "number_of_products"])
def test_counts_and_hints_that_cover_little_of_a_counter_are_no_links(shop, name):
    assert links(shop | {"teams": {name: [1, 2, 3] * 9}}) == SHOP


def test_a_preposition_marks_a_link_to_another_row():
    pages = {"page_id": range(1, 41), "copied_from_page_id": [None, *range(1, 40)]}
    assert links({"pages": pages}) == {"pages.copied_from_page_id>pages.page_id"}


@pytest.mark.parametrize(("width", "is_linked"), [(3, True), (18, False)])
def test_a_pair_of_links_makes_a_third_only_where_few_pairs_exist(width, is_linked):
    pairs = [(part, (part + n) % 20 + 1) for part in range(1, 31) for n in range(width)]
    offers = pl.DataFrame(pairs, ["part_id", "shop_id"], orient="row")
    tables = {"parts": {"id": range(1, 31)}, "shops": {"id": range(1, 21)}, "offers": offers}
    found = links(tables | {"sales": pl.concat([offers] * 2)})
    assert ("sales.part_id+shop_id>offers.part_id+shop_id" in found) == is_linked


def test_a_code_and_a_name_beside_an_id_add_no_links():
    def about(thing, numbers):
        codes, names = [f"{thing[0]}{n}x" for n in numbers], [f"{thing} {n}" for n in numbers]
        return pl.DataFrame({f"{thing}_id": numbers, f"{thing}_code": codes, f"{thing}_name": names})

    entries = about("team", [*range(1, 21)] * 5).hstack(about("cup", [n // 20 + 1 for n in range(100)]))
    tables = {"teams": about("team", range(1, 21)), "cups": about("cup", range(1, 6))}
    tables |= {"entries": entries.with_row_index("id"), "goals": pl.concat([entries] * 3)}
    assert links(tables) == {
        f"{table}.{thing}_id>{thing}s.{thing}_id" for table in ("entries", "goals") for thing in ("team", "cup")
    }


def test_a_number_within_a_parent_row_is_not_the_parents_counter():
    stages = {"id": range(1, 31), "stage_number": [1, 2, 3] * 10}
    assert links({"cup_stages": stages, "pools": {"stage_number": [1, 2] * 20}}) == set()


def test_an_unnamed_id_with_more_values_than_a_counter_is_not_that_counter():
    assert links({"species": {"id": range(1, 401)}, "entries": {"list_number": [*range(401)] * 3}}) == set()


IDS, SOME = {"id": range(1, 21)}, [*range(3, 9)] * 4


@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("campuses", "campus_id"),
        ("buses", "bus_id"),
        ("menus", "menu_id"),
        ("warehouses", "warehouse_id"),
        ("heroes", "hero_id"),
        ("people", "person_id"),
        ("teams", "team1_id"),
        ("teams", "team_id_2"),
        ("staff", "approvedby"),
    ],
)
def test_plurals_and_numbered_roles_name_their_table(table, column):
    assert links({table: IDS, "other": IDS, "visits": {column: SOME}}) == {f"visits.{column}>{table}.id"}


def test_a_column_may_leave_out_a_prefix_that_is_run_together():
    tables = {"shop_cratekind": IDS, "blog_kind": IDS, "shop_crate": {"kind_id": SOME}}
    assert links(tables) == {"shop_crate.kind_id>shop_cratekind.id"}


def test_a_word_does_not_abbreviate_the_end_of_a_longer_name():
    tables = {"blog_tag": IDS, "blog_tagline": {"id": range(1, 91)}, "blog_post": {"tag_id": SOME}, "shop": IDS}
    assert links(tables) == {"blog_post.tag_id>blog_tag.id"}


def test_the_parents_column_may_be_abbreviated():
    tables = {"postal_address": {"address_id": range(1, 21)}, "parcels": {"ship_addr_id": SOME}}
    assert links(tables) == {"parcels.ship_addr_id>postal_address.address_id"}


def test_a_tables_own_id_refers_to_another_where_chance_cannot_explain_it():
    scattered = [1000 + n * n * 7 + n % 3 for n in range(50)]
    assert links({"tutors": {"id": scattered}, "lessons": {"id": scattered[:30] * 2}}) == {"lessons.id>tutors.id"}


def test_a_bare_id_that_repeats_and_spans_its_namesake_is_a_link():
    assert links({"cases": IDS, "readings": {"id": [*range(1, 21)] * 6}}) == {"readings.id>cases.id"}
    assert links({"cases": IDS, "readings": {"id": SOME * 2}}) == set()


@pytest.mark.parametrize(("rows", "count"), [(173, 1), (200, 0)])
def test_two_counters_that_end_at_a_round_number_are_not_linked_for_that(rows, count):
    tables = {"films": {"id": range(1, rows + 1)}, "votes": {"item_id": [*range(1, rows + 1)] * 3}}
    assert len(links(tables)) == count


@pytest.mark.parametrize(("name", "values"), [("shade", [f"tone {n}x" for n in range(15)]), ("tree_id", [1, 2, 3])])
def test_a_column_that_happens_to_be_unique_in_a_short_table_is_no_parent(name, values):
    assert links({"tags": {"id": range(len(values)), name: values}, "cars": {name: values * 3}}) == set()


def test_second_ids_that_are_made_alike_are_not_linked():
    def table(thing, rows):
        return {f"{thing}_sk": range(rows), f"{thing}_id": [f"AA{n}A" for n in range(rows)]}

    assert links({"shop": table("shop", 40), "item": table("item", 90)}) == set()


def test_a_second_key_may_be_referred_to_in_two_roles():
    codes = [f"T{n}x" for n in range(20)]
    tables = {"teams": {**IDS, "team_id": codes}, "games": {"team_id": codes * 2, "rival_id": codes[::-1] * 2}}
    assert links(tables) == {"games.team_id>teams.team_id", "games.rival_id>teams.team_id"}


def test_only_people_are_managed_by_a_row_of_their_own_table():
    assert links({"shops": {**IDS, "manager_id": SOME[:20]}}) == set()


def test_a_number_named_after_its_own_table_is_no_link_to_another_row():
    assert links({"pages": {**IDS, "page_no": SOME[:20]}}) == set()


def test_a_nearly_unique_part_gives_way_to_the_whole_key():
    rooms = pl.DataFrame({"building": [*"ABCDE"] * 6, "room_no": [*range(101, 129), 101, 102]})
    tables = {"halls": rooms, "lessons": pl.concat([rooms] * 3)}
    assert links(tables) == {"lessons.room_no+building>halls.room_no+building"}


def test_a_table_whose_key_repeats_is_no_subtype():
    tables = {"channel": {"channel_id": range(1, 21)}, "show": {"channel_id": [*range(1, 21), 1]}}
    assert "show_share.channel_id>channel.channel_id" in links(tables | {"show_share": {"channel_id": SOME}})


def test_a_full_fit_outranks_a_like_name_that_half_fits():
    ids = [1000 + n * n * 7 + n % 3 for n in range(40)]
    tables = {"pupils": {"id": ids}, "prizes": {"student_id": ids[::2] + ids[1:9:2]}, "marks": {"student_id": ids * 3}}
    assert "marks.student_id>pupils.id" in links(tables)


def test_a_name_meets_its_table_however_it_is_cut_into_words():
    tables = {"salespersons": IDS, "order_statuses": IDS, "orders": {"salesperson_id": SOME, "status": SOME}}
    assert links(tables) == {"orders.salesperson_id>salespersons.id", "orders.status>order_statuses.id"}


TOWNS = pl.DataFrame({"name": [f"Town {n}x" for n in [*range(199), 0]], "land": ["North"] * 100 + ["South"] * 100})


def test_a_name_that_a_few_parents_share_is_joined_with_what_tells_them_apart():
    shops = pl.concat([TOWNS.rename({"name": "town"})] * 2)
    assert links({"towns": TOWNS, "shops": shops}) == {"shops.town+land>towns.name+land"}
    elsewhere = shops.with_columns(land=pl.col("land").reverse())
    assert links({"towns": TOWNS, "shops": elsewhere}) == {"shops.town>towns.name"}


def test_a_repeated_own_id_is_not_explained_away_by_another_column():
    towns = TOWNS.select("land", town_id=pl.Series([*range(199), 0]))
    assert links({"towns": towns, "shops": pl.concat([towns] * 2)}) == {"shops.town_id>towns.town_id"}


def test_two_lists_that_share_some_names_are_not_linked():
    names = TOWNS["name"]
    assert links({"towns": {"name": names[:100]}, "counties": {"id": range(100), "name": names[40:140]}}) == set()


def test_a_label_named_after_its_own_table_refers_to_another_row():
    names = TOWNS["name"][:40]
    assert links({"rivers": {"name": names, "river": [*names[:10]] * 4}}) == {"rivers.river>rivers.name"}


def test_an_initial_may_stand_for_a_table():
    tables = {"depots": {"dname": [*"abc"], "dnumber": [5, 4, 1]}, "vans": {"dno": [1, 4, 5] * 3}}
    assert links(tables) == {"vans.dno>depots.dnumber"}


def test_a_role_may_be_run_together_with_its_affix():
    assert links({"staff": {**IDS, "mgrid": SOME[:20]}}) == {"staff.mgrid>staff.id"}


def test_scattered_numbers_need_not_be_called_a_key():
    numbers = [100_000_007 + n**3 * 104_729 + n % 3 for n in range(12)]
    staff = {"name": TOWNS["name"][:12], "ssn": numbers}
    assert links({"staff": staff, "shifts": {"essn": numbers[:6] * 3}}) == {"shifts.essn>staff.ssn"}


@pytest.mark.parametrize(
    ("table", "column"),
    [("pilots", "winning_pilot"), ("car_makers", "maker"), ("members", "member_in_charge_id"), ("clients", "sender")],
)
def test_small_numbers_that_name_a_table_in_part_and_reach_across_it_are_links(table, column):
    assert links({table: IDS, "other": IDS, "races": {column: [2, 5, 9, 15] * 3}}) == {f"races.{column}>{table}.id"}


def test_a_rate_is_no_link_however_far_it_reaches():
    assert links({"pilots": IDS, "races": {"laps_per_pilot": [2, 5, 9, 19] * 3}}) == set()


DAYS = pd.date_range("2024-01-01", periods=90).to_numpy()


@pytest.mark.parametrize(("column", "count"), [("day", 1), ("warranty_until", 0)])
def test_a_date_refers_to_a_calendar_only_by_name(column, count):
    assert len(links({"calendar": {"day": DAYS[:-1]}, "parcels": {column: np.tile(DAYS[10:], 3)}})) == count


@pytest.mark.parametrize(("first", "count"), [(200_001, 1), (1, 0)])
def test_ids_need_not_span_a_counter_that_starts_far_from_zero(first, count):
    tables = {"players": {"id": range(first, first + 900)}, "games": {"winner_id": [*range(first, first + 40)] * 3}}
    assert len(links(tables)) == count


def test_irregular_moments_need_no_name():
    moments = DAYS + (np.arange(90) ** 3 % 86_399).astype("timedelta64[s]")
    assert links({"runs": {"began": moments}, "files": {"stored": np.tile(moments[:9], 3)}}) == {
        "files.stored>runs.began"
    }


@pytest.mark.parametrize(("days", "count"), [(DAYS[:80], 0), (DAYS[5:], 0), (DAYS[:40], 1)])
def test_a_series_refers_only_to_a_longer_one_that_covers_it(days, count):
    assert len(links({"weather": {"day": DAYS[:80]}, "takings": {"day": days}})) == count


@pytest.mark.parametrize(
    ("first", "column", "rows", "count"),
    [
        (98_001, "chair", [3, 7, 12], 1),
        (98_001, "boss_id", [3, 7, 7], 1),
        (1, "chair", [3, 7, 12], 0),
        (98_001, "zip", [3, 7, 12, 15, 18, 40], 0),
        (98_001, "ticket_no", [0, 1, 2], 0),
    ],
)
def test_numbers_that_all_hit_a_narrow_band_of_ids_need_no_name(first, column, rows, count):
    boards = {"id": range(len(rows)), column: [first + row for row in rows]}
    assert len(links({"tutors": {"id": range(first, first + 20)}, "boards": boards})) == count


def test_a_role_may_use_the_abbreviation_in_the_parents_key():
    codes = [f"D{n}x" for n in range(20)]
    tables = {"departments": {"dept_no": codes, "head_dept": codes[:2] * 10}}
    assert links(tables) == {"departments.head_dept>departments.dept_no"}


def test_a_row_may_refer_to_another_by_its_code():
    codes = [f"AB {n}x" for n in range(20)]
    tables = {"courses": {**IDS, "course_code": codes, "needs": codes[:5] * 4}}
    assert links(tables) == {"courses.needs>courses.course_code"}


def test_a_label_may_be_referred_to_in_two_roles():
    towns = {"id": range(40), "airport": TOWNS["name"][:40]}
    trips = {"start_airport": [*towns["airport"]] * 2, "end_airport": [*towns["airport"]][::-1] * 2}
    assert links({"towns": towns, "trips": trips}) == {
        "trips.start_airport>towns.airport",
        "trips.end_airport>towns.airport",
    }


def test_two_tables_may_refer_to_each_other():
    numbers = [100_000_007 + n**3 * 104_729 + n % 3 for n in range(12)]
    staff = {"name": TOWNS["name"][:12], "ssn": numbers, "depot_id": [1, 2, 3] * 4}
    tables = {"staff": staff, "depots": {"id": [1, 2, 3], "mgr_ssn": numbers[2::4]}}
    assert links(tables) == {"staff.depot_id>depots.id", "depots.mgr_ssn>staff.ssn"}


def test_a_name_that_spells_out_a_key_does_not_refer_to_its_children():
    names = ["Fish", "Dogs", "Cats", "Birds"]
    codes = [name.upper() for name in names]
    tables = {"kinds": {"kind_id": codes, "name": names}, "banners": {"favourite": codes}}
    assert len(links(tables)) == 1


def test_a_code_is_preferred_to_the_name_before_it():
    lands = pl.DataFrame({"land": TOWNS["name"][:40], "land_iso_code": [f"L{n}x" for n in range(40)]})
    assert links({"lands": lands, "ports": pl.concat([lands] * 3)}) == {"ports.land_iso_code>lands.land_iso_code"}


def test_two_tables_that_refer_to_an_absent_one_are_not_linked():
    tables = {"stock": {**IDS, "shelf_id": range(20, 0, -1)}, "picks": {"shelf_id": SOME}}
    assert links(tables) == set()


def test_two_lists_that_share_most_names_are_not_linked():
    names = TOWNS["name"]
    assert (
        links({"towns": {"id": range(100), "name": names[:100]}, "ports": {"id": range(90), "name": names[20:110]}})
        == set()
    )


@pytest.mark.parametrize(("books", "columns"), [([7], "book_id+page_no"), ([7, 8], "page_no")])
def test_a_key_keeps_a_leading_part_that_has_one_value(books, columns):
    pages = {"book_id": [7] * 20, "page_no": range(1, 21)}
    views = {"book_id": (books * 24)[:24], "page_no": SOME}
    assert links({"web_pages": pages, "views": views}) == {f"views.{columns}>web_pages.{columns}"}


def test_all_may_report_to_one():
    staff = {"id": [37_270 + n * n * 7 + n for n in range(20)], "reports_to": [None] + [37_270] * 19}
    assert links({"staff": staff}) == {"staff.reports_to>staff.id"}


def test_one_empty_key_does_not_cost_a_short_table_its_links():
    tables = {"cultures": {"culture_id": [None, *"abcde"], "n": range(6)}, "texts": {"culture_id": [*"abc"] * 4}}
    assert links(tables) == {"texts.culture_id>cultures.culture_id"}


def test_an_abbreviation_of_two_tables_belongs_to_the_one_where_it_is_unique():
    tables = {"authors": {"auth_id": range(1, 21)}, "authorship": {"auth_id": [*range(1, 21), 1]}}
    assert links(tables) == {"authorship.auth_id>authors.auth_id"}


def test_the_top_of_a_hierarchy_is_not_taken_for_a_missing_row():
    staff = pl.DataFrame({"id": range(1, 41), "manager_id": [0, *(n // 4 + 1 for n in range(39))]})
    [finding] = reportgen.catalog({"staff": staff}).findings
    assert "to itself" in finding.headline and "top of a hierarchy" in finding.advice
