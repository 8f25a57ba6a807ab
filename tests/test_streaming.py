"""A Study of a table that is streamed."""

import gc
import tempfile
from datetime import date
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.linear_model import Ridge
from tables import groceries
from verbs import VERBS

import glasswood as gw
from glasswood.data.streaming import budget, sampling
from glasswood.data.streaming.draws import Draws
from glasswood.models.learner import GROUP_MEAN
from glasswood.models.streamed import trees

TABLE = groceries()
FEW = {"n_estimators": 6, "max_samples": 3_000, "min_samples_leaf": 3}
IN_TIME = {"time": "date", "horizon": "7d", "trend": False, **FEW}
EARLIER = TABLE.filter(pl.col("date") < date(2024, 4, 23))

pytestmark = pytest.mark.usefixtures("tiny", "glasswood")


def nodes_of(study):
    return study._case.forest.trees.nodes.tobytes()


def error_of(study, name="validation"):
    return study.score().table.filter(set=name)["rmse"].item()


@pytest.fixture
def grown_on(monkeypatch):
    """The rows that each tree is given."""
    frames, grow = [], trees.grow_tree
    monkeypatch.setattr(trees, "grow_tree", lambda *it: frames.append(it[1]) or grow(*it))
    return frames


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_draws_do_not_depend_on_where_blocks_end(seed, replace):
    random = np.random.default_rng(seed)
    length = int(random.integers(1, 60_000))
    draws = Draws(length, int(random.integers(1, length + 1)), replace, (seed,))
    edges = [0, *np.sort(random.integers(length, size=20)).tolist(), length]
    parts = [start + draws.between(start, end) for start, end in pairwise(edges)]
    whole = draws.between(0, length)
    assert np.array_equal(np.concatenate(parts), whole)
    assert len(whole if replace else np.unique(whole)) == draws.n_draws


def test_every_row_of_ten_billion_is_as_likely():
    points = Draws(10**10, 100_000, True, (0,)).between(0, 10**10)
    assert np.bincount(points // 10**9) == pytest.approx(10_000, rel=0.03)
    assert np.bincount(points % 7) == pytest.approx(100_000 / 7, rel=0.03)


@pytest.mark.parametrize("options", [FEW, IN_TIME, IN_TIME | {"recency": "30d", "trial": False}])
def test_the_forest_is_the_same_from_any_source_and_on_any_threads(options, monkeypatch):
    TABLE.write_csv("sales.csv")
    TABLE.write_parquet("sales.parquet")
    expected = nodes_of(gw.Study(TABLE, "units", **options))
    for source in "sales.csv", "sales.parquet", TABLE.lazy():
        assert nodes_of(gw.Study(source, "units", **options)) == expected
    monkeypatch.setattr(budget, "LARGEST_PIECE", 25_000)
    monkeypatch.setattr(trees, "TREES_PER_DEAL", 4)
    assert nodes_of(gw.Study("sales.csv", "units", n_jobs=1, **options)) == expected
    assert nodes_of(gw.Study(TABLE, "units", seed=1, **options)) != expected


def test_each_tree_draws_from_all_the_training_rows_and_from_no_other(grown_on):
    study = gw.Study(TABLE, "units", **IN_TIME)
    assert "Each tree drew 3,000 of all 11,300 training rows" in " ".join(study.notes)
    assert study.splits().table["rows"].to_list() == [11_300, 700]
    assert len(grown_on) == 6
    for frame in grown_on:
        assert frame[trees.TIMES_DRAWN].sum() == 3_000
        assert frame["date"].n_unique() == 113
        assert frame.join(EARLIER, on=TABLE.columns, how="anti").is_empty()
    assert pl.concat(grown_on).select(TABLE.columns).n_unique() > 8_500


def test_rows_and_groups_that_are_held_out_reach_no_tree(grown_on):
    numbered = TABLE.with_row_index("id")
    for options, column in (
        ({}, "id"),
        ({"group": "item"}, "item"),
        (IN_TIME | {"group": "item"}, "item"),
    ):
        grown_on.clear()
        case = gw.Study(numbered, "units", **FEW | options)._case
        assert case.forest.n_trees == len(grown_on)
        held_out = case.validation.rows.frame[column]
        assert not pl.concat(grown_on)[column].is_in(held_out.implode()).any()
        if "time" not in options:
            assert case.training.rows.total == (~numbered[column].is_in(held_out.implode())).sum()


def test_out_of_bag_rows_are_those_that_a_tree_did_not_draw(grown_on):
    case = gw.Study(TABLE.with_row_index("id"), "units", n_jobs=1, **FEW)._case
    ids = case.training.rows.frame["id"]
    for voters, frame in zip(case.voters(np.arange(len(ids))), grown_on, strict=True):
        assert np.array_equal(voters, ~ids.is_in(frame["id"].implode()))


def test_recency_makes_recent_rows_likelier(grown_on):
    assert gw.Study(TABLE, "units", recency="28d", trial=False, **IN_TIME)._case.forest
    drawn = pl.concat(grown_on)
    ages = (date(2024, 4, 22) - drawn["date"]).dt.total_days() // 28
    counts = np.bincount(ages, drawn[trees.TIMES_DRAWN])
    assert counts[:3] / counts[1:4] == pytest.approx(2, rel=0.1)


def test_a_table_sorted_by_class_does_as_well_as_a_shuffled_one():
    bands = TABLE.with_columns(pl.format("band {}", pl.col("units") // 4).alias("units"))
    tables = bands.sort("units"), bands.sample(fraction=1, shuffle=True, seed=0)
    scores = [gw.Study(it, "units", **FEW | {"n_estimators": 20}).score().table for it in tables]
    in_order, shuffled = (it.filter(set="out-of-bag")["accuracy"].item() for it in scores)
    assert in_order == pytest.approx(shuffled, abs=0.05)
    assert in_order > scores[0].filter(set="baseline")["accuracy"].item() + 0.1


def test_the_baselines_are_those_of_every_row():
    study = gw.Study(TABLE, "units", baseline=["store", "item"], baseline_period="14d", **IN_TIME)
    recent = EARLIER.filter(pl.col("date") > date(2024, 4, 8))
    means = recent.group_by("store", "item").agg(
        pl.col("units").mean(), pl.all().exclude("units").first()
    )
    assert study.predict(means, using=GROUP_MEAN) == pytest.approx(means["units"].to_numpy())
    assert study.predict(TABLE[:1], using="mean") == pytest.approx(EARLIER["units"].mean())


def test_a_baseline_of_classes_is_that_of_a_table_in_memory(monkeypatch):
    table = TABLE.with_columns(pl.col("units") > 11)
    options = IN_TIME | {"baseline": ["item", "date"], "baseline_period": "60d"}
    streamed = gw.Study(table, "units", **options).predict_proba(table, using=GROUP_MEAN)
    monkeypatch.setattr(budget, "MOST_HELD", 10**6)
    assert streamed == pytest.approx(
        gw.Study(table, "units", **options).predict_proba(table, using=GROUP_MEAN)
    )


def test_keys_are_found_though_the_sample_has_few_rows_of_each_group():
    random, table = np.random.default_rng(0), groceries(n_days=60, n_items=400)
    table = table.with_columns(pl.col("units") + random.normal(0, 3, 4_000)[table["item"]])
    study = gw.Study(table, "units", **IN_TIME | {"horizon": "1d"})
    assert {"store", "item"} <= {key.label for key in study._case.fitted.baselines[GROUP_MEAN].keys}


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_history_features_are_those_of_a_table_in_memory(is_shuffled, grown_on, monkeypatch):
    table = TABLE.sample(fraction=0.9, shuffle=is_shuffled, seed=0)
    options = IN_TIME | {"history": ["store", "item"], "trial": False}
    study = gw.Study(table, "units", **options)
    case, saved = study._case, gw.load(study.save("model.gw"))
    monkeypatch.setattr(budget, "MOST_HELD", 10**6)
    history = gw.Study(table, "units", **options)._case.fitted.featuriser.history
    for frame in case.training.frame, case.validation.frame, *grown_on[:2]:
        assert_frame_equal(
            frame.select(history.names), history.added_to(frame).select(history.names)
        )
    assert np.array_equal(saved.predict(TABLE[-700:]), study.predict(TABLE[-700:]))
    with pytest.warns(gw.DataWarning, match="out of date in 100 rows"):
        saved.predict(TABLE[:100])


def test_side_tables_and_history_beat_the_recent_group_mean():
    table = groceries(n_items=60).with_columns(pl.col("units") + pl.col("item") % 5)
    items = table.select("item", family=pl.format("f{}", pl.col("item") % 5)).unique()
    keys = {"baseline": ["store", "item"], "history": ["store", "item"]}
    study = gw.Study(table, "units", join=[items], **IN_TIME | keys)
    assert "so they are used" in study.trials().headline
    assert error_of(study) < 0.7 * error_of(study, "group baseline")


def test_a_rare_level_a_rare_class_and_the_extremes_are_known():
    table = TABLE.with_columns(pl.col("units") > 11).with_columns(pl.col("units").cast(pl.String))
    table[5_001, "store"], table[5_002, "item"], table[5_003, "units"] = "Rare", 9_999, "seldom"
    table[11_999, "store"] = "Only later"
    study = gw.Study(table, "units", **IN_TIME)
    assert "seldom" in study.classes
    assert study._case.schema.column("store").levels[:2] == ("Rare", "Store 0")
    assert "1 row of 'store' (such as 'Only later')" in " ".join(study.notes)
    assert study.model.predict_table(table[5_000:5_005], flags=True).notes == []


def test_witnesses_bias_no_figure():
    random, n_rows = np.random.default_rng(0), 12_000
    table = pl.DataFrame({"x": random.normal(size=n_rows), "turn": np.arange(n_rows) // 100})
    table = table.with_columns(
        user=pl.format("u{}", pl.Series(random.integers(900, size=n_rows))),
        y=pl.col("x") + random.normal(0, 0.1, n_rows),
    )
    table[5, "y"] = 500
    study = gw.Study(table, "y", **FEW | {"min_samples_leaf": 20})
    rows = study._case.training.rows
    assert rows.is_witness[rows.places == 5].item()
    assert error_of(study, "out-of-bag") < 8
    assert "no clear difference" in study.drift().headline
    assert study.what_if({"x": 0}).headline.count("1,000 rows") == 1
    found = study.similar(table[:1])
    assert found.data["y"].equals(table["y"].gather(found.table["training_row"]))
    assert "Only a sample" in " ".join(found.notes)


def test_the_witnesses_are_bounded_by_the_sample():
    table = TABLE.with_columns(user=pl.format("u{}", pl.int_range(pl.len()) % 5_000))
    assert gw.Study(table, "units", **FEW)._case.learner.data.rows.size < 1_300


def test_the_readable_tree_does_without_the_columns_that_it_says_it_does():
    table = TABLE.with_columns(pl.format("i{}", "item"), pl.col("units") + pl.col("item"))
    tree = gw.Study(table, "units", **FEW).tree(2, most_levels=6)
    assert "It does without 'item'" in " ".join(tree.notes)
    assert "item" not in str(tree.table.rows())


def test_held_out_groups_are_counted_truly_and_sampled_afresh_in_a_period():
    study = gw.Study(TABLE, "units", group="item", **IN_TIME)
    assert study._case.validation.rows.size == 7 * 5 * 4
    study = gw.Study(TABLE, "units", group="item", **FEW)
    assert "of 4 item values" in study.splits().headline
    assert "groups are only sampled" in study.splits().notes[0]


def test_counts_in_a_sample_are_not_passed_off_as_the_tables():
    table = TABLE.with_columns(units=pl.format("c{}", (pl.col("units") > 11).cast(pl.Int8)))
    table[list(range(0, 12_000, 300)), "units"] = "rare"
    study = gw.Study(table, "units", **FEW)
    assert "in the sample, the units class rare" in str(study.findings().table.rows())
    assert "cross-validation" not in study.score().headline
    with pytest.raises(gw.InputError, match="sampled training rows include none"):
        study.dependence("item", where="item > 9000")


def test_too_many_levels_are_owned_up_to(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_LEVELS", 4)
    assert (
        "levels of 'store', those that the sample lacks" in gw.Study(TABLE, "units", **FEW).notes[0]
    )


def test_gaps_and_bad_targets_are_counted_and_placed_in_the_whole_table():
    table = TABLE.clone()
    for row in range(0, 12_000, 1_000):
        table[row, "units"], table[row + 1, "date"] = None, None
    table[9_005, "units"] = -1
    with pytest.raises(gw.InputError, match="is -1 in row 9,006"):
        gw.Study(table, "units", log_target=True, **IN_TIME)
    study = gw.Study(table, "units", log_target=True, clip_negative=True, **IN_TIME)
    assert sorted(study.notes[:3]) == [
        "Left out 12 rows with no date.",
        "Left out 12 rows with no units.",
        "Took 1 negative value of units as 0.",
    ]
    assert study.splits().table["rows"].sum() == 12_000 - 24


@pytest.mark.parametrize(("recent", "n_rows"), [("50d", 5_000), ("15d", 1_500)])
def test_only_the_recent_period_is_used(recent, n_rows, monkeypatch):
    for most in 2_000, 10**6:
        monkeypatch.setattr(budget, "MOST_HELD", most)
        study = gw.Study(TABLE, "units", recent=recent, **IN_TIME)
        assert study.splits().table["rows"].sum() == n_rows
        assert study.notes[0].startswith(f"Left out {12_000 - n_rows:,} older rows")
        assert ("streamed" in " ".join(study.notes)) == (n_rows > most)
    with pytest.raises(gw.InputError, match="recent needs a time column"):
        gw.Study(TABLE, "units", recent="1y")


def test_the_time_and_the_group_may_come_from_a_side_table(grown_on):
    regions = pl.DataFrame({"store": [f"Store {it}" for it in range(5)], "region": list("aabcd")})
    days = TABLE.select("date", day=pl.col("date").to_physical()).unique()
    table = TABLE.join(days, on="date", maintain_order="left").drop("date")
    study = gw.Study(table, "units", join=[regions, days], group="region", **IN_TIME)
    assert study._case.forest
    assert pl.concat(grown_on)["day"].max() == EARLIER["date"].to_physical().max()
    assert pl.concat(grown_on)["store"].n_unique() < 5


def test_memory_sets_the_sample_and_the_draws(monkeypatch):
    monkeypatch.setattr(budget, "MOST_HELD", 10**6)
    monkeypatch.setattr(budget, "LIBRARIES", 692 * 10**6)
    assert gw.Study(TABLE, "units", n_estimators=5)._case.training.rows.portion is None
    case = gw.Study(TABLE, "units", n_estimators=50, memory="700MB")._case
    assert case.training.rows.size < 5_000
    assert sum(it.nbytes for it in case.forest.trees) < 10**6
    with pytest.raises(gw.InputError, match=r"would take about .* Lower --max-samples"):
        gw.Study(TABLE, "units", max_samples=0.99, memory="700MB").score()


@pytest.mark.parametrize("given", ["4", "lots", "1MB", -1, True, float("nan")])
def test_a_budget_that_is_no_size_is_refused(given):
    with pytest.raises(gw.InputError, match="memory must be a size of at least 700MB"):
        gw.Study(TABLE, "units", memory=given)


def test_temporary_files_go_with_the_study(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    study = gw.Study(TABLE, "units", **FEW)
    study.score()
    assert len(list(tmp_path.iterdir())) == 1
    del study
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_every_verb_answers():
    from tables import sales

    table = sales(4_000).with_columns(area=pl.col("size") * 2.5)
    options = {"n_estimators": 6, "max_samples": 1_000}
    study = gw.Study(table, "price", time="sold", test=True, history=["region"], **options)
    bands = table.with_columns(price=pl.format("from {}", pl.col("price") // 50 * 50))
    names = {"study": study, "classes": gw.Study(bands, "price", **options), "Ridge": Ridge}
    for verb in VERBS:
        assert eval(verb, names | {"table": table[-2:]}).headline, verb
    assert "sampled from the table's 4,000" in study.what_if({"region": "North"}).headline
    assert "the other models learn from a sample" in " ".join(study.compare(Ridge()).notes)
    page = study.report("report.html").read_text()
    assert "The table was streamed" in page
    assert "beats the baselines throughout" not in page  # which saw only a sample there


def test_the_commands_take_a_folder_a_period_and_a_budget(glasswood):
    Path("parts").mkdir()
    for number, part in enumerate(TABLE.iter_slices(5_000)):
        part.write_csv(f"parts/{number}.csv")
    options = "--target units --time date --horizon 7d --recent 100d --memory 2GB --trees 5"
    status, printed, _ = glasswood(f"fit parts {options} -o model.gw")
    assert (status, "of all 9,300 training rows" in printed) == (0, True)
    assert gw.load("model.gw").predict_interval(TABLE[-5:]).shape == (5, 2)
