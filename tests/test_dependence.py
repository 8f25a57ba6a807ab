"""Dependence, against predictions for rows that were altered by hand, and planted truths."""

import pickle
from datetime import date

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from tables import sales

import glasswood as gw
from glasswood.analysis.dependence import sweeping

SALES = sales()
GAPPY = SALES[:300].with_columns(
    pl.when(pl.int_range(pl.len()) % 9 > 0).then(pl.col("size", "region"))
)
BANDS = SALES[:300].with_columns(
    price=np.array(["low", "mid", "high"])[np.digitize(SALES["price"][:300], [140, 185])]
)


def on_all(table, target="price", **options):
    """A Study that trains on every row, so that a test knows which they are."""
    return gw.Study(table, target, **{"validation": table, "n_estimators": 8, **options})


def given(table, **values):
    return table.with_columns(pl.lit(it).alias(name) for name, it in values.items())


def correlated(n_rows=2000, noise=0.1, seed=0):
    """y follows `cause` alone, and `echo` goes with it."""
    cause, stray, other, error = np.random.default_rng(seed).normal(size=(4, n_rows))
    columns = {"cause": cause, "echo": cause + 0.5 * stray, "other": other}
    return pl.DataFrame(columns | {"y": 3 * cause + other + noise * error})


@pytest.fixture(scope="module")
def study():
    return gw.Study(SALES, "price", n_estimators=20, max_features=1.0)


def test_the_planted_effects_are_recovered(study):
    size = study.dependence("size", points=8).table
    assert size["value"].dtype == pl.Int64
    assert np.polyfit(size["value"], size["mean"], 1)[0] == pytest.approx(2, rel=0.07)
    result = study.dependence("region")
    region = dict(result.table["value", "mean"].iter_rows())
    assert region["North"] - region["West"] == pytest.approx(40, rel=0.07)
    assert result.headline.endswith("when it is North.")
    assert "lowest" not in study.dependence("colour").headline


@pytest.mark.parametrize("options", [{}, {"one_hot": 9, "fill_median": True}])
@pytest.mark.parametrize("column", ["size", "region", "sold"])
def test_lines_and_averages_are_predictions_with_the_column_set(column, options):
    study = on_all(GAPPY, log_target=True, **options)
    result = study.dependence(column, points=5, average="median")
    assert result.table["value"].has_nulls() == (column != "sold")
    assert result.sample[column].equals(GAPPY[column])
    assert result.table["share"].sum() == pytest.approx(1)
    for value, mean, median in result.table["value", "mean", "median"].iter_rows():
        predicted = study.predict(given(GAPPY, **{column: value}))
        lines = result.lines.filter(pl.col("value").eq_missing(value))
        np.testing.assert_allclose(lines["prediction"], predicted[lines["row"]])
        assert (mean, median) == pytest.approx((predicted.mean(), np.median(predicted)))
    base = result.table.filter(factor=1).row(0, named=True)
    np.testing.assert_allclose(result.table["factor"] * base["median"], result.table["median"])
    assert (result.lines.filter(value=base["value"])["change"] == 0).all()


@pytest.mark.parametrize(
    "derive",
    [{}, {"area": "size * size", "big": "area > 900"}, {"mix": "size * EXTRACT(day FROM sold)"}],
)
@pytest.mark.parametrize("other", ["region", "sold"])
def test_two_columns_are_set_together_and_derived_ones_follow(derive, other):
    study = on_all(GAPPY, derive=derive)
    table = study.dependence("size", other, points=3).table
    assert len(table) == table["value"].n_unique() * table["other"].n_unique() >= 12
    for value, second, mean, _ in table.iter_rows():
        predicted = study.predict(given(GAPPY, size=value, **{other: second}))
        assert mean == pytest.approx(predicted.mean())


RENTS = pl.DataFrame({"region": ["North", "South", "East", "West"], "rent": [4.0, 1, 2, 3]})


@pytest.mark.parametrize("is_adopted", [False, True])
@pytest.mark.parametrize(
    ("options", "follower"),
    [
        ({"join": RENTS}, "'rent'"),
        ({"join": RENTS, "derive": {"burden": "rent * size"}, "drop": "rent"}, "'burden'"),
        ({"time": "sold", "history": "region", "trial": False}, "'price earlier (last)'"),
    ],
)
def test_joined_and_history_columns_follow_their_key(options, follower, is_adopted):
    table = SALES[:300].sort("sold")
    rows, later = table[:240], table[240:]
    study = on_all(rows, validation=later, **options)
    if is_adopted:
        study = gw.Study.from_model(study.model, rows, "price")
    result = study.dependence("region")
    for value, mean, _ in result.table.iter_rows():
        assert mean == pytest.approx(study.predict(given(rows, region=value)).mean())
    assert result.notes[0].startswith(follower)
    for value, size, mean, _ in study.dependence("region", "size", points=2).table.iter_rows():
        assert mean == pytest.approx(study.predict(given(rows, region=value, size=size)).mean())


@pytest.mark.parametrize("has_training", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        RandomForestRegressor(5, random_state=0),
        make_pipeline(PolynomialFeatures(3), LinearRegression()),
    ],
)
def test_it_agrees_with_scikit_learn(model, has_training):
    table = correlated(200, noise=1).to_pandas()
    X, y, grid = table.drop(columns="y"), table["y"], {"cause": [-1, 0.25, 2], "other": [0.0, 1]}
    study = gw.Study.from_model(model.fit(X, y), X, y, train=(X, y) if has_training else None)
    options = {"method": "brute", "custom_values": grid}
    one = partial_dependence(model, X, ["cause"], kind="both", **options)
    result = study.dependence("cause", values=grid["cause"])
    np.testing.assert_allclose(result.table["mean"], one["average"][0])
    np.testing.assert_allclose(result.lines["prediction"], one["individual"].ravel())
    assert ("validation rows" in str(result)) != has_training
    two = partial_dependence(model, X, list(grid), **options)["average"]
    np.testing.assert_allclose(study.dependence(*grid, values=grid).table["mean"], two.ravel())


def test_each_class_has_its_chance():
    study = on_all(BANDS)
    for value, name, mean, _ in study.dependence("size", points=3).table.iter_rows():
        chances = study.predict_proba(given(BANDS, size=value))
        assert mean == pytest.approx(chances[:, list(study.classes).index(name)].mean())
    two = BANDS.with_columns(price=pl.col("price") == "high")
    study = on_all(two)
    mean = study.dependence("size", values=[45]).table["mean"].item()
    assert mean == pytest.approx(study.predict_proba(given(two, size=45))[:, 1].mean())


def test_where_chooses_the_rows_and_the_values():
    study, kept = on_all(GAPPY), GAPPY.filter(pl.col("size") > 30)
    result = study.dependence("size", points=4, where="size > 30")
    assert "where size > 30" in result.notes[-1]
    for value, mean, _ in result.table.iter_rows():
        assert value > 30
        assert mean == pytest.approx(study.predict(given(kept, size=value)).mean())
    assert study.dependence("region", where="region = 'West'").table["value"].to_list() == ["West"]


def test_values_of_ones_own_are_read_as_a_table_would_be(study):
    def values(column, wanted):
        return study.dependence(column, values=wanted).table["value"].to_list()

    assert values("size", [30, None, 2.5, "7", 30]) == [2.5, 7, 30, None]
    assert values("size", np.arange(0, 30, 10)) == [0, 10, 20]
    assert values("region", ["west ", "North"]) == ["North", "West"]
    assert values("sold", ["2023-03-01", date(2023, 2, 1)]) == [date(2023, 2, 1), date(2023, 3, 1)]


def test_a_weekly_rhythm_does_not_pass_for_a_change_over_time(study):
    result = study.dependence("sold")
    assert np.ptp(result.table["mean"].to_numpy()) < 5  # weekends add 15
    assert "one weekday" in result.notes[0]


def test_a_placeholder_stands_apart_and_takes_one_point():
    made = np.random.default_rng(0).choice([*range(1950, 2010), *[1000] * 30], 2000)
    table = pl.DataFrame({"made": made, "y": np.where(made > 1000, made - 1900, 0)})
    result = on_all(table, "y").dependence("made", points=10)
    assert len(result.table) == 10
    assert result.table.row(0) == pytest.approx((1000, 0, np.mean(made == 1000)))
    assert "when made is 1950, and" in result.headline
    assert "but it is 0 when made is 1000" in result.headline
    assert "placeholders=" in result.notes[0]


def test_values_too_rare_to_be_sampled_are_still_tried():
    is_rare = np.arange(40_000) == 7
    columns = {"flag": is_rare, "kind": np.where(is_rare, "rare", "usual")}
    table = pl.DataFrame(columns | {"y": np.arange(40_000) % 5}).with_columns(
        lone=pl.when("flag").then(3)
    )
    study = on_all(table, "y", n_estimators=1, min_samples_leaf=99)
    assert [len(study.dependence(name).table) for name in ("flag", "kind", "lone")] == [2, 2, 2]


def test_one_hot_columns_are_one_category():
    table = SALES[:300].to_dummies("region").drop("region_West")
    study, names = on_all(table), ["region_North", "region_South"]
    result = study.dependence(names)
    assert result.table["value"].to_list() == [*names, "(none)"]
    assert result.table.equals(study.dependence("region_*").table)
    assert "when region is" in result.headline
    for value, mean, share in result.table.iter_rows():
        flags = {name: int(name == value) for name in names}
        assert mean == pytest.approx(study.predict(given(table, **flags)).mean())
        assert share == len(table.filter(**flags)) / len(table)
    with pytest.raises(gw.InputError, match="has both"):
        on_all(table.with_columns(region_South=1)).dependence(names)


@pytest.mark.parametrize("derive", [{}, {"mix": "size * EXTRACT(day FROM sold)"}])
def test_past_the_memory_bound_means_still_cover_every_row(monkeypatch, derive):
    study = on_all(BANDS, derive=derive)
    whole = study.dependence("size", points=4)
    monkeypatch.setattr(sweeping, "MOST_CELLS", 12 * 70)
    result = study.dependence("size", points=4)
    np.testing.assert_allclose(result.table["mean"], whole.table["mean"])
    assert len(result.sample) == 70
    lines = result.lines.filter(value=result.table["value"][0])["prediction"]
    changed = given(result.sample, size=result.table["value"][0])
    np.testing.assert_allclose(lines, study.predict_proba(changed).ravel())
    with pytest.raises(gw.InputError, match="fewer points"):
        study.dependence("size", "sold", points=40)


def test_opposite_responses_are_two_shapes_with_their_rules():
    table = SALES.with_columns(
        price=pl.when(region="North").then(300 - pl.col("price")).otherwise("price")
    )
    result = on_all(table).dependence("size")
    shapes, is_north = result.shapes, result.sample["region"] == "North"
    assert shapes.table["rows"].to_list() == [(~is_north).sum(), is_north.sum()]
    assert shapes.table["marked_by"][1] == "region is North"
    np.testing.assert_array_equal(shapes.members, 1 + is_north.to_numpy())
    assert shapes.curves[0, -1] > 70 > -70 > shapes.curves[1, -1]
    assert shapes.headline in result.notes


@pytest.mark.parametrize(("seed", "noise"), [(0, 0), (1, 1), (2, 6), (3, 10)])
def test_a_sum_has_one_shape(seed, noise):
    study = on_all(correlated(1000, noise, seed), "y", min_samples_leaf=3)
    assert [len(study.dependence(name).shapes.table) for name in ("cause", "echo")] == [1, 1]


def test_the_raw_average_shows_what_the_model_holds_fixed():
    study = on_all(correlated(), "y", max_features=1.0)
    echo, cause = study.dependence("echo"), study.dependence("cause")
    observed = echo.observed
    truth = 3 * observed["value"] / 1.25  # the mean of 3 cause, given echo
    assert truth.is_between(observed["low"], observed["high"]).mean() >= 0.8
    assert (observed["high"] - observed["low"]).median() < 0.6
    assert np.ptp(echo.table["mean"].to_numpy()) < 0.5
    assert "another story" in echo.notes[0]
    assert "another story" not in str(cause.notes)


def test_a_levels_raw_average_is_its_mean_and_standard_error():
    price = pl.col("price")
    expected = SALES.group_by("region").agg(price.mean(), error=price.std() / pl.len().sqrt())
    observed, expected = on_all(SALES).dependence("region").observed, expected.sort("region")
    np.testing.assert_allclose(observed["mean"], expected["price"])
    np.testing.assert_allclose(observed["high"] - observed["mean"], 1.96 * expected["error"], 0.01)


def test_local_effects_do_not_go_where_there_are_no_rows():
    table = correlated(3000).with_columns(y=(pl.col("cause") - pl.col("echo")) ** 2).to_pandas()
    X, y = table.drop(columns="y"), table["y"]
    model = make_pipeline(PolynomialFeatures(2), LinearRegression()).fit(X, y)
    study = gw.Study.from_model(model, X, y)
    local = study.dependence("cause", method="local", rows=3000).table
    assert np.ptp(local["mean"].to_numpy()) < 0.4  # given cause, the mean slope is 0
    assert np.ptp(study.dependence("cause").table["mean"].to_numpy()) > 4
    ends = local["value"].to_list()
    for at, step in enumerate(np.diff(local["mean"])):
        rows = X[X["cause"].between(ends[at], ends[at + 1])]
        before, after = (model.predict(rows.assign(cause=end)) for end in ends[at : at + 2])
        assert step == pytest.approx((after - before).mean())
    assert local["mean"].dot(local["share"]) == pytest.approx(y.mean())


@pytest.mark.parametrize("table", [GAPPY, BANDS, BANDS.filter(pl.col("price") != "mid")])
def test_every_view_can_be_drawn_and_pickled(table):
    study = on_all(table, log_target=table is GAPPY)
    views = [study.dependence("size", "region"), study.dependence("sold", method="local")]
    for result in map(study.dependence, ["size", "region"]):
        assert result.plot(lines="centred").has_data()
        assert result.plot(lines="plain").has_data()
        views += [result, result.shapes]
    for view in views:
        ax = Figure().add_subplot()
        assert view.plot(ax) is ax
        assert ax.has_data()
        assert str(pickle.loads(pickle.dumps(view))) == str(view)


def test_bars_keep_their_names_and_empty_cells_are_marked(study):
    result = study.dependence("region")
    ax, ranked = result.plot(), result.table.sort("mean", descending=True)
    assert [bar.get_width() for bar in ax.patches] == ranked["mean"].to_list()
    assert [text.get_text() for text in ax.get_yticklabels()] == ranked["value"].to_list()
    near = on_all(correlated(), "y").dependence("cause", "echo").has_rows_near
    assert near.diagonal().all()
    assert not near[0, -1]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["sise"], {}, "Did you mean 'size'"),
        (["size", "price"], {}, "is the target"),
        (["size", "size"], {}, "both name 'size'"),
        ([["size", "region"]], {}, "not one-hot"),
        ([[]], {}, "No column is named"),
        (["size"], {"points": 1}, "points must be"),
        (["size"], {"points": 5000}, "at most 1,000"),
        (["size"], {"rows": 0}, "rows must be"),
        (["size"], {"average": "mode"}, "average must be"),
        (["size"], {"where": "size > 99"}, "widen where"),
        (["size"], {"values": 5}, "must be a list"),
        (["size"], {"values": ["big"]}, "holds numbers"),
        (["size"], {"values": [np.inf]}, "finite"),
        (["size"], {"values": {"sold": [1]}}, "given for 'sold'"),
        (["region"], {"values": ["East"]}, "no level 'East'"),
        (["region"], {"method": "local"}, "values in order"),
        (["size", "sold"], {"method": "local"}, "one column"),
        (["size"], {"method": "local", "values": [1, 60, 70]}, "between 60 and 70"),
    ],
)
def test_bad_questions_are_refused(study, arguments, options, message):
    with pytest.raises(gw.InputError, match=message):
        study.dependence(*arguments, **options)
