"""Importance, against brute force, scikit-learn and planted truths."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import sales, scores, shops

import glasswood as gw
from glasswood.analysis.importance import shuffling
from glasswood.analysis.importance.levels import Levels
from glasswood.analysis.importance.rises import Estimates, Sample, standard_errors
from glasswood.analysis.importance.shuffling import Shuffles
from glasswood.analysis.importance.stability import verdict
from glasswood.analysis.metrics import Measure
from glasswood.forest.loss import squared_errors
from glasswood.models.probes import Probe

SALES = sales()
BANDS = SALES.with_columns(
    price=np.array(["low", "mid", "high"])[np.digitize(SALES["price"], [140, 185])]
)
TASKS = {
    "numbers": (SALES, {}, np.sqrt),
    "logs": (SALES, {"log_target": True}, np.sqrt),
    "two classes": (SALES.with_columns(pl.col("price") > 160), {}, float),
    "three classes": (BANDS, {"one_hot": 3}, float),
}

METHODS = ["permutation", "drop", "impurity", "contribution"]


@pytest.fixture(scope="module")
def study():
    return gw.Study(SALES, "price", time="sold", n_estimators=30)


@pytest.fixture(scope="module")
def twinned():
    """`size` is said three times."""
    table = SALES.with_columns(area=pl.col("size") ** 2, volume=pl.col("size") ** 3)
    return gw.Study(table, "price", n_estimators=20)


def by_name(result, figure="importance", name="column"):
    return dict(result.table.select(name, figure).iter_rows())


def every_swap(case, rows, features):
    """The squared error of each row, given these features of each other row."""
    X, y = case.validation.features[rows], case.validation.targets[rows]
    copies = np.repeat(X[:, None], len(X), axis=1)
    copies[:, :, features] = X[:, features]
    predicted = case.predict(copies.reshape(-1, X.shape[1]))
    return squared_errors(y.repeat(len(X)), predicted).reshape(len(X), -1)


@pytest.mark.parametrize("is_plain", [False, True])
@pytest.mark.parametrize("task", TASKS)
def test_enough_repeats_give_the_mean_over_every_pair_of_rows(task, is_plain, monkeypatch):
    monkeypatch.setattr(shuffling, "CELLS_PER_BLOCK", 10_000)
    table, options, error = TASKS[task]
    case, rows = gw.Study(table, "price", n_estimators=8, **options)._case, np.arange(40)
    sets = [np.arange(span.start, span.stop) for span in case.schema.features_of.values()]
    sets[1:3] = [np.concatenate(sets[1:3])]
    probe = Probe(case.probe.predictor) if is_plain else case.probe
    found = Shuffles(probe, case.target, Sample(case.validation, rows), 99).of_sets(sets)
    for features, value in zip(sets, found.values, strict=True):
        squares = every_swap(case, rows, features)
        shuffled = squares[~np.eye(len(rows), dtype=bool)].mean()
        assert value == pytest.approx(error(shuffled) - error(squares.diagonal().mean()))


def test_the_planted_order_is_found_in_the_users_columns(study):
    result = study.importance(repeats=5)
    assert result.table.columns[:3] == ["column", "importance", "std"]
    assert result.table["column"].to_list() == ["size", "region", "sold", "colour"]
    assert result.leaders == ["size", "region", "sold"]
    assert abs(result.table["importance"][-1]) < result.noise_floor < 0.5
    # Shuffling adds twice the variance of the column's own effect to the squared error.
    error, latest = scores(study)["rmse"], study._case.validation.frame
    expected = np.sqrt(error**2 + 2 * (2 * latest["size"]).var()) - error
    assert result.table["importance"][0] == pytest.approx(expected, rel=0.1)
    assert result.headline.startswith("size matters most for predicting price, ahead of region")


def adopted(kind, has_training):
    """y = 3a + b, and c does nothing."""
    random = np.random.default_rng(0)
    X = pl.DataFrame(random.normal(size=(700, 3)), ["a", "b", "c"]).to_pandas()
    y = 3 * X["a"] + X["b"] + random.normal(0, 0.3, 700)
    model = make_pipeline(StandardScaler(), LinearRegression())
    if kind == "forest":
        model = RandomForestRegressor(10, random_state=0)
    model.fit(X[:400], y[:400])
    train = (X[:400], y[:400]) if has_training else None
    return gw.Study.from_model(model, X[400:], y[400:], train=train), model, X[400:], y[400:]


@pytest.mark.parametrize("kind", ["forest", "pipeline"])
def test_scikit_learn_finds_the_same_importances(kind):
    study, model, X, y = adopted(kind, has_training=False)
    options = {"scoring": "neg_root_mean_squared_error", "n_repeats": 20, "random_state": 0}
    expected = permutation_importance(model, X, y, **options).importances_mean
    found = study.importance(repeats=60).table["importance"]
    np.testing.assert_allclose(found, expected, rtol=0.03, atol=0.005)
    assert study.importance(method="contribution").table["column"].to_list() == ["a", "b", "c"]
    if kind == "forest":
        found = study.importance(method="impurity").table["importance"]
        np.testing.assert_allclose(found, model.feature_importances_)


@pytest.mark.parametrize("kind", ["forest", "pipeline"])
def test_another_model_is_refitted_if_its_training_rows_are_given(kind):
    study = adopted(kind, has_training=True)[0]
    assert study.importance(method="drop").leaders == ["a", "b"]
    assert study.stability(2).is_stable


@pytest.mark.parametrize(
    ("has_training", "ask", "message"),
    [
        (False, lambda study: study.importance(method="drop"), "drop.* train="),
        (False, lambda study: study.importance(on="out-of-bag"), "out-of-bag.* train="),
        (False, lambda study: study.stability(), "stability.* train="),
        (True, lambda study: study.importance(method="impurity"), "impurity.* trees"),
        (True, lambda study: study.importance(on="out-of-bag"), "needs a forest"),
    ],
)
def test_what_another_model_lacks_is_named(has_training, ask, message):
    with pytest.raises(gw.InputError, match=message):
        ask(adopted("pipeline", has_training)[0])


def test_out_of_bag_rows_are_predicted_by_the_trees_that_did_not_see_them():
    study = gw.Study(sales(60).drop("sold"), "price", n_estimators=30)
    case, rows = study._case, np.arange(48)
    X, y = case.training.features, case.training.targets

    def squares(turn):
        turned = np.column_stack([np.roll(X[:, 0], turn), X[:, 1:]])
        predicted = case.forest.predict_out_of_bag(turned, rows, case.fitted.bags, 1)
        return squared_errors(y, predicted).mean()

    expected = np.sqrt(np.mean([squares(turn) for turn in rows[1:]])) - np.sqrt(squares(0))
    assert by_name(study.importance(repeats=99, on="out-of-bag"))["size"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("n_rows", "options", "judges"),
    [
        (500, {}, "training rows"),
        (3000, {}, "validation rows"),
        (500, {"time": "sold"}, "validation rows"),
        (500, {"group": "size"}, "validation rows"),
        (500, {"validation": SALES[-50:]}, "validation rows"),
        (500, {"bootstrap": False}, "validation rows"),
        (500, {"n_estimators": 3}, "validation rows"),
    ],
)
def test_few_random_validation_rows_give_way_to_out_of_bag_ones(n_rows, options, judges):
    study = gw.Study(sales(n_rows), "price", **{"n_estimators": 20, **options})
    assert judges in study.importance().notes[0]


def test_standard_errors_are_those_of_a_measure():
    random = np.random.default_rng(0)
    pulls, clusters = random.normal(size=(90, 1)), np.arange(90) % 7
    expected = [Measure(0, pulls[:, 0]).standard_error(it) for it in (np.arange(90), clusters)]
    np.testing.assert_allclose(standard_errors(pulls, clusters)[:, 0], expected)


@pytest.mark.parametrize("rows_a_day", [1, 10])
def test_the_error_bars_match_the_spread_between_fresh_samples(rows_a_day):
    random, n_days = np.random.default_rng(0), 26_000 // rows_a_day
    day = np.arange(n_days).repeat(rows_a_day)
    x, shock = random.exponential(size=(2, n_days))[:, day]
    table = pl.DataFrame({"day": day, "x": x, "y": x + shock})
    case = gw.Study(table, "y", time="day", drop="day", validation=0.92, n_estimators=5)._case
    samples = (Sample(case.validation, random.permutation(400) + 400 * at) for at in range(59))
    found = [Shuffles(case.probe, case.target, it, 5).of_sets([np.arange(1)]) for it in samples]
    values, errors = np.array([(it.values[0], it.errors[0]) for it in found]).T
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(values.std(), rel=0.25)


def test_useless_columns_are_seldom_clear_and_a_weak_one_usually_is():
    alarms = found = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        strong, weak, noise, error = random.normal(size=(4, 2000))
        table = pl.DataFrame(
            {
                "strong": strong,
                "weak": weak,
                "noise": noise,
                "rare": random.random(2000) < 0.02,
                "levels": random.integers(300, size=2000).astype(str),
                "y": strong + 0.25 * weak + error,
            }
        )
        result = gw.Study(table, "y", n_estimators=20).importance()
        assert result.table.filter("clear")["importance"].min() > result.noise_floor > 0
        assert abs(by_name(result)["levels"]) < result.noise_floor
        alarms += bool(set(result.leaders) - {"strong", "weak"})
        found += "weak" in result.leaders
    assert alarms <= 1
    assert found >= 15


def test_pure_noise_has_no_leader():
    table = SALES.with_columns(pl.col("price").shuffle(seed=0))
    study = gw.Study(table, "price", n_estimators=20)
    assert study.importance().headline == "No single column clearly helps to predict price."
    assert study.stability(2).headline.startswith("No column clearly matters")


def test_a_gross_effect_is_clear_though_few_days_show_it():
    table = shops(70).with_columns(open=pl.col("day").dt.weekday() < 7)
    table = table.with_columns(pl.col("sales") * pl.col("open"))
    study = gw.Study(table, "sales", time="day", drop="day", log_target=True, n_estimators=10)
    assert study.importance().leaders[0] == "open"


def test_one_wild_estimate_does_not_raise_the_floor_over_the_rest():
    values, by_chance = np.array([50, 10, 0.1]), np.array([90, 1.5, 0.4])
    assert Estimates(values, by_chance / 3, by_chance).floor == 0.4


@pytest.mark.parametrize("scale", [2.0**-560, 2.0**480])
def test_the_targets_scale_does_not_matter(scale):
    table = sales(300)
    plain, scaled = (
        gw.Study(it, "price", n_estimators=5).importance().table["importance", "std"].to_numpy()
        for it in (table, table.with_columns(pl.col("price") * scale))
    )
    np.testing.assert_allclose(scaled / scale, plain, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_near_duplicates_do_not_hide_each_other(twinned, method):
    result, singly = (twinned.importance(None, 1, method, groups=it) for it in (True, False))
    assert sorted(result.table["column"][:3]) == ["area", "size", "volume"]
    assert result.table["importance"][:3].n_unique() == 1
    assert result.table["group"].is_null().to_list() == [False] * 3 + [True] * 3
    assert by_name(result, "alone") == pytest.approx(by_name(singly))
    assert result.table["importance"][0] > 1.5 * result.table["alone"][0]
    labels = [text.get_text() for text in result.plot().get_yticklabels()]
    assert labels[:2] == [result.table["group"][0], "region"]


def test_ones_own_groups_replace_those_that_are_found(twinned):
    named = twinned.importance(groups={"looks": ["colour", "region"]})
    assert by_name(named, "group") == dict.fromkeys(by_name(named)) | dict.fromkeys(
        ["colour", "region"], "looks"
    )
    for groups in [["colour", "region"]], ["colour", "region"]:
        listed = twinned.importance(groups=groups)
        assert by_name(listed) == by_name(named)
        assert listed.headline.startswith("region (with colour) matters most")


@pytest.mark.parametrize("drop_first", [False, True])
def test_the_users_one_hot_columns_are_one_category_but_rare_flags_are_not(drop_first):
    random = np.random.default_rng(0)
    flags = {f"word_{at}": random.random(len(SALES)) < 0.004 for at in range(30)}
    table = SALES.with_columns(**flags).to_dummies(["region", "colour"], drop_first=drop_first)
    result = gw.Study(table, "price", n_estimators=5).importance()
    sizes = dict(result.table["group"].drop_nulls().value_counts().iter_rows())
    whole = {"region (3 columns)": 3, "colour (2 columns)": 2}
    assert sizes == ({"region (2 columns)": 2} if drop_first else whole)


def test_a_derived_column_is_ranked_apart_from_its_sources_and_a_note_says_so():
    study = gw.Study(SALES, "price", derive={"odd": "size % 2"}, n_estimators=5)
    assert "groups=[['odd', 'size']]" in study.importance().notes[-1]
    assert "derived" not in study.importance(groups=[["odd", "size"]]).notes[-1]


def test_parts_of_dates_and_one_hot_levels_can_stand_apart():
    study = gw.Study(SALES, "price", one_hot=3, n_estimators=20, max_features=1.0)
    table = study.importance(apart=True).table
    assert table["part"][:3].to_list() == ["size", "region=North", "sold (weekday)"]
    assert table["column"][:3].to_list() == ["size", "region", "sold"]
    for method in "impurity", "contribution":
        assert study.importance(method=method, apart=True).table["part"][1] == "region=North"


def test_a_levels_importance_is_that_of_shuffling_whether_rows_have_it(study):
    case, rows = study._case, np.arange(40)
    sample = Sample(case.validation, rows)
    levels = Levels.of(case, "region", sample)
    shuffles = Shuffles(case.probe, case.target, sample, 99)
    found = shuffles.of_levels([levels.features], [levels.numbers])
    squares = every_swap(case, rows, levels.features)
    for name, value in zip(levels.names, found.values, strict=True):
        has = (case.validation.frame["region"][:40] == name).to_numpy()
        altered = np.where(has[:, None] != has, squares, squares.diagonal()[:, None])
        shuffled = altered[~np.eye(40, dtype=bool)].mean()
        assert value == pytest.approx(np.sqrt(shuffled) - np.sqrt(squares.diagonal().mean()))


def test_the_level_with_the_effect_comes_first_and_a_gap_is_a_level():
    gappy = SALES.with_columns(pl.col("region").replace("North", None))
    result = gw.Study(gappy, "price", time="sold", n_estimators=10).importance(levels=True)
    assert result.table.row(0)[:2] == ("region", "(missing)")
    assert set(result.table.filter("clear")["column"]) == {"region"}
    assert result.table.group_by("column").agg(pl.sum("rows"))["rows"].n_unique() == 1


def test_dropping_costs_what_the_column_explained(study):
    result, latest = study.importance(method="drop"), study._case.validation.frame
    error = scores(study)["rmse"]
    expected = np.hypot(error, (2 * latest["size"]).std()) - error
    assert by_name(result)["size"] == pytest.approx(expected, rel=0.15)
    assert result.leaders == ["size", "region", "sold"]


def test_the_luck_of_a_refit_is_not_taken_for_a_columns_worth():
    studies = (gw.Study(SALES, "price", n_estimators=5, seed=seed) for seed in range(8))
    for study in studies:
        assert "colour" not in study.importance(method="drop").leaders


def test_impurity_is_the_estimators_and_carries_a_warning():
    table = sales(400)
    study = gw.Study(table, "price", validation=SALES[:20], n_estimators=10)
    same = gw.RandomForestRegressor(10, min_samples_leaf=3, max_features="auto", random_state=0)
    same.fit(table.drop("price"), table["price"])
    result = study.importance(method="impurity")
    expected = dict(zip(same.feature_names_in_, same.feature_importances_, strict=True))
    assert by_name(result) == pytest.approx(expected)
    assert "flatters" in result.notes[0]


def test_contributions_are_the_size_of_the_planted_effects(study):
    found, latest = by_name(study.importance(method="contribution")), study._case.validation.frame
    assert found["size"] == pytest.approx(2 * (latest["size"] - 24.5).abs().mean(), rel=0.1)
    assert found["region"] == pytest.approx(40 * 4 / 9, rel=0.1)
    table = SALES.with_columns(price=pl.col("region") == "North")
    north = gw.Study(table, "price", max_features=1.0, n_estimators=5)
    assert by_name(north.importance(method="contribution"))["region"] == pytest.approx(4 / 9, 0.05)


def test_where_shuffles_among_its_own_rows(study):
    result = study.importance(where="size < 5")
    assert result.headline.startswith("region matters most for predicting price in rows where size")
    assert by_name(study.importance(where="region = 'North'"))["region"] == 0


def test_a_log_targets_errors_read_as_percentages():
    study = gw.Study(SALES, "price", time="sold", log_target=True, n_estimators=10)
    result, error = study.importance(), scores(study)["rmsle"]
    rise = result.table["importance"][0]
    assert result.headline.endswith(
        f"(RMSLE) from {error:.4f} to {error + rise:.3f}, adding {np.expm1(rise):.0%} to a miss."
    )
    assert result.shown["importance"][0] == f"{np.expm1(rise):.0%}"
    ax = result.plot()
    for place, text in zip(ax.get_xticks(), ax.get_xticklabels(), strict=True):
        assert np.expm1(place) == pytest.approx(float(text.get_text().removesuffix("%")) / 100)
    assert ax.lines[-1].get_xdata()[0] == result.noise_floor


def test_a_plain_ranking_repeats(twinned):
    result = twinned.stability(3)
    assert result.is_stable
    assert result.table["column"].to_list() == twinned.importance().table["column"].to_list()
    assert result.table["ranks"].to_list() == [[rank] * 3 for rank in (1, 1, 1, 2, 3, 4)]
    assert "1, 1, 1" in str(result)
    assert "<svg" in result.to_html()


def test_equal_columns_are_called_equal_and_their_order_does_not_repeat():
    columns = np.random.default_rng(0).normal(size=(3, 3000))
    table = pl.DataFrame(dict(zip(["{a}", "b", "c"], columns, strict=True)) | {"y": sum(columns)})
    study = gw.Study(table, "y", n_estimators=10)
    assert "about equally" in study.importance().headline
    result = study.stability()
    assert not result.is_stable
    assert result.headline.endswith("swap places.")


@pytest.mark.parametrize(
    ("ranks", "words"),
    [
        ([[1, 1, 1], [2, 2, 2], [3, 3, 3]], "repeats: a, b and c lead, in that order, in both"),
        ([[1, 1, 1], [2, 3, 2], [3, 2, 3]], "a comes first in both refits, but b and c swap"),
        ([[1, 2, 1], [2, 1, 2], [3, 9, 3]], "partly repeats: a and b lead in both refits, but"),
        ([[1, 1, 1], [2, 7, 2], [3, 2, 3]], "but b takes places from 2 to 7"),
        ([[1, 8, 1], [2, 1, 2], [3, 2, 3]], "does not repeat: a takes places from 1 to 8"),
    ],
)
def test_the_verdict_says_how_far_the_ranking_repeats(ranks, words):
    assert words in verdict(["a", "b", "c"], np.array(ranks), 9)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"repeats": 0}, "repeats must be"),
        ({"rows": 1}, "rows must be"),
        ({"method": "magic"}, "method must be"),
        ({"on": "test"}, "on must be"),
        ({"on": "out-of-bag", "method": "drop"}, "is for method='permutation'"),
        ({"groups": "size"}, "groups must be"),
        ({"groups": [["sise", "region"]]}, "Did you mean 'size'"),
        ({"groups": [["size", "region"], ["size"]]}, "'size' twice"),
        ({"groups": {"nothing": []}}, "is empty"),
        ({"groups": [["size", "region"]], "apart": True}, "only one"),
        ({"apart": "sold"}, "apart must be"),
        ({"apart": True, "method": "drop"}, "whole columns"),
        ({"levels": "color"}, "Did you mean 'colour'"),
        ({"levels": "region", "method": "drop"}, "ranked by permutation"),
        ({"levels": "sold", "on": "out-of-bag"}, "has no levels"),
        ({"where": "size > 3", "method": "impurity"}, "method='contribution'"),
        ({"where": "size > 99"}, "widen where"),
    ],
)
def test_bad_questions_are_refused(study, options, message):
    with pytest.raises(gw.InputError, match=message):
        study.importance(**options)
