import copy
import json
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from tables import sales, shops

import glasswood as gw
from glasswood.analysis.confidence.doubts import Doubts
from glasswood.analysis.confidence.standouts import Misses, worst_segments
from glasswood.analysis.segments import by_level, by_range

N_ROWS, N_HELD = 3000, 1000


def table(noise=1, seed=0):
    random = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "size": random.uniform(1, 10, N_ROWS),
            "age": random.integers(100, size=N_ROWS),
            "region": random.choice(["North", "South", "West", "East"], N_ROWS),
        }
    )
    spread = frame.with_columns(spread=noise)["spread"]
    return frame.with_columns(y=20 * frame["size"] + spread * random.normal(size=N_ROWS))


def study_of(frame, target="y", **options):
    """Judged on the first rows."""
    options = {"n_estimators": 15, "min_samples_leaf": 5, "max_features": None} | options
    return gw.Study(frame[N_HELD:], target=target, validation=frame[:N_HELD], **options)


@pytest.fixture(scope="module")
def noisy_north():
    return table(1 + 3 * (pl.col("region") == "North"))


@pytest.fixture(scope="module")
def study(noisy_north):
    return study_of(noisy_north)


def by_hand(study, frame, coverage=0.9):
    held = frame[:N_HELD]
    lower, upper = study.predict_interval(held, coverage).T
    rows = held.to_pandas().assign(prediction=study.predict(held), spread=study.predict_std(held))
    return rows.assign(
        bias=rows.prediction - rows.y,
        error=(rows.prediction - rows.y).abs(),
        covered=rows.y.between(lower, upper),
        width=upper - lower,
        lower=lower,
        upper=upper,
    )


@pytest.mark.parametrize("is_log", [False, True])
def test_figures_equal_a_plain_recomputation(noisy_north, is_log):
    study = study_of(noisy_north, log_target=is_log)
    rows = by_hand(study, noisy_north, 0.8).query("age >= 20")
    rows["logs"] = np.log1p(rows.prediction) - np.log1p(rows.y)
    result = study.confidence("region", where="age >= 20", coverage=0.8)
    found, groups = (
        result.table.to_pandas().set_index("region").sort_index(),
        rows.groupby("region"),
    )
    means = groups.mean(numeric_only=True)
    expected = {name: means[name] for name in ("prediction", "spread", "width")}
    expected |= {"rows": groups.size(), "actual": means.y}
    for name in "error", "bias", "covered":
        expected |= {name: means[name], f"{name}_se": groups[name].sem()}
    expected["relative_spread"] = means.spread / means.prediction
    expected["relative_error"] = means.error / means.prediction
    if is_log:
        expected["relative_error"] = np.expm1(groups.logs.agg(lambda it: it.abs().mean()))
        expected["relative_bias"] = np.expm1(means.logs)
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-9, err_msg=name)
    assert result.overall["error"] == pytest.approx(rows.error.mean())
    assert result.table["region"][0] == "North"
    assert f"{len(rows)} validation rows where age >= 20" in result.headline
    assert result.headline.endswith("where region is North.")


@pytest.mark.parametrize("edges", [[100], [80, 140]])
def test_figures_for_classes_equal_a_plain_recomputation(edges):
    frame = table(1 + 50 * (pl.col("region") == "West"))
    frame = frame.with_columns(y=np.array(["a", "b", "c"])[np.digitize(frame["y"], edges)])
    study, held = study_of(frame), frame[:N_HELD]
    chances, spread = study.predict_proba(held), study.predict_std(held)
    truth = held["y"].to_numpy()[:, None] == np.array(study.classes)
    is_wrong = study.predict(held) != held["y"].to_numpy()
    rows = held.with_columns(
        confidence=chances.max(axis=1),
        error=is_wrong,
        brier=np.square(chances - truth).sum(axis=1),
        bias=(chances - truth)[:, 1] if len(edges) == 1 else chances.max(axis=1) - ~is_wrong,
        spread=spread[np.arange(N_HELD), chances.argmax(axis=1)],
    )
    names = ["confidence", "error", "brier", "bias", "spread"]
    expected = rows.group_by("region").agg(pl.col(names).mean()).sort("region")
    result = study.confidence("region")
    np.testing.assert_allclose(result.table.sort("region")[names], expected[names], atol=1e-12)
    assert result.least_certain(5)["confidence"].equals(rows["confidence"].sort()[:5])
    assert "region is West" in study.confidence().table["segment"][1]


def test_the_least_certain_rows_have_the_widest_intervals(study, noisy_north):
    expected = by_hand(study, noisy_north).rename(columns={"y": "actual"}).nlargest(7, "width")
    found = study.confidence().least_certain(7)
    for name in "prediction", "actual", "lower", "upper", "spread", "size", "age":
        np.testing.assert_allclose(found[name], expected[name])
    assert set(found["region"]) == {"North"}


def test_a_planted_segment_is_found_and_measured_on_other_rows(study, noisy_north):
    result, rows = study.confidence(), by_hand(study, noisy_north)
    assert result.table["segment"].to_list() == ["all rows", "region is North"]
    segment, north = result.table.row(1, named=True), rows[rows.region == "North"]
    assert segment["share"] == len(north) / N_HELD
    assert 0.4 < segment["rows"] / len(north) < 0.6
    assert abs(segment["error"] - north.error.mean()) < 2 * segment["error_se"]
    assert "no segment stands out" in study.confidence(where={"region": "South"}).headline


def test_a_segment_of_two_clauses_is_found():
    frame = table(1 + 7 * ((pl.col("region") == "East") & (pl.col("age") > 49)))
    rule = study_of(frame).confidence(coverage=None).table["segment"][1]
    age, region = sorted(rule.split(" and "))
    assert region == "region is East"
    assert 44 <= int(age.removeprefix("age > ")) <= 54


def test_large_predictions_are_no_segment_for_having_large_errors():
    study = study_of(table(pl.col("size")))
    assert "grow with the prediction, and beyond that no" in study.confidence().headline
    assert "larger predictions" in study.confidence("size").headline
    assert "no group by age is clearly worse" in study.confidence("age").headline


def test_rows_that_are_surely_zero_do_not_make_a_segment_of_the_rest():
    frame = table().with_columns(open=pl.col("age") > 40).drop("age")
    frame = frame.with_columns(y=(pl.col("y") - 20 * pl.col("size") + 100) * pl.col("open"))
    assert len(study_of(frame, log_target=True).confidence(coverage=None).table) == 1


@pytest.mark.parametrize("noise", ["normal", "heavy", "proportional", "wrong", "daily"])
def test_chance_seldom_makes_a_segment(study, noise):
    doubts = Doubts.of(study._case, np.arange(N_HELD), None)
    days = study._case.validation.frame["age"].to_numpy() // 4
    doubts, alarms = replace(doubts, clusters=days) if noise == "daily" else doubts, 0
    for random in map(np.random.default_rng, range(50)):
        normal = random.normal(size=N_HELD)
        errors = {
            "normal": normal,
            "heavy": random.standard_t(2, N_HELD),
            "proportional": normal * doubts.terms["prediction"],
            "wrong": 1.0 * (normal > 0.8),
            "daily": normal * random.lognormal(0, 0.5, 25)[days],
        }
        drawn = replace(doubts, terms=doubts.terms | {"error": np.abs(errors[noise])})
        alarms += bool(worst_segments(drawn, Misses.of(drawn)))
    assert alarms <= 2


def test_a_group_that_has_shifted_is_called_biased_and_badly_covered():
    is_shifted = (pl.col("region") == "West") & (pl.int_range(N_ROWS) < N_HELD)
    first, second, *_ = (
        study_of(table().with_columns(y=pl.col("y") + 5 * is_shifted)).confidence("region").notes
    )
    assert first.startswith("Where region is West, predictions are")
    assert float(first.split()[6]) == pytest.approx(5, abs=0.3)
    assert "too low" in first
    assert second.startswith("Where region is West, the intervals are too narrow")


def test_a_tiny_group_makes_no_headline():
    is_odd = pl.int_range(N_ROWS) < 3
    region = pl.when(is_odd).then(pl.lit("Moon")).otherwise("region")
    frame = table().with_columns(region=region, y=pl.col("y") + 9 * is_odd)
    result = study_of(frame).confidence("region")
    assert result.table["region", "rows", "covered", "covered_se"].row(0) == ("Moon", 3, 0, 0.25)
    assert "Moon" not in " ".join([result.headline, *result.notes])


def test_several_columns_make_the_groups_that_occur(study, noisy_north):
    found = study.confidence(["region", "age"]).table
    assert found["rows"].sum() == N_HELD
    assert len(found) == 12
    for region, ages, count in found["region", "age", "rows"].iter_rows():
        is_aged = pl.col("age").is_between(*map(int, ages.split(" to ")))
        assert count == len(noisy_north[:N_HELD].filter(is_aged, region=region))


def test_the_group_the_time_and_the_target_can_make_groups():
    frame = shops(10, 80)
    by_shop = gw.Study(frame, target="sales", group="shop", n_estimators=5).confidence("shop")
    assert by_shop.table["rows"].to_list() == [10] * 16
    assert by_shop.table["error_se"].min() > 0
    study = gw.Study(frame, target="sales", time="day", drop=["day"], n_estimators=5)
    days = study.confidence("day", coverage=None).table
    assert days["day"].to_list() == ["2024-01-09", "2024-01-10"]
    assert "covered" not in days.columns
    assert "no fault" in study.confidence("sales", coverage=None).notes[0]


def test_ordered_levels_keep_their_order(noisy_north):
    order = ["West", "North", "South", "East"]
    study = study_of(noisy_north, order={"region": order})
    assert study.confidence("region", coverage=None).table["region"].to_list() == order


def sizes_of(cut):
    return dict(zip([*cut.names, None], np.bincount(cut.numbers).tolist(), strict=False))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([True, False, None, True], {"False": 1, "True": 2, None: 1}),
        (pl.Series([0.1, -0.0, 0, np.nan], dtype=pl.Float32), {"0": 2, "0.1": 1, None: 1}),
        ([None, None], {None: 2}),
        (range(100), {"0 to 24": 25, "25 to 49": 25, "50 to 74": 25, "75 to 99": 25}),
        (
            [1000] * 5 + list(range(1950, 2010)),
            {"1000": 5, "1950 to 1969": 20, "1970 to 1989": 20, "1990 to 2009": 20},
        ),
        (
            [0.0] * 50 + [0.13 + it / 2 for it in range(59)] + [np.inf],
            {"0": 50, "0.1 to under 10": 20, "10 to under 20": 20, "20 or more": 20},
        ),
        (
            [datetime(2024, 1, 1) + timedelta(hours=it) for it in range(8 * 24)],
            {f"2024-01-0{day} to 2024-01-0{day + 1}": 48 for day in (1, 3, 5, 7)},
        ),
        ([date(2024, 1, 1), None], {"2024-01-01": 1, None: 1}),
        ([2**60, 2**60 + 1], {str(2**60): 1, str(2**60 + 1): 1}),
    ],
)
def test_numbers_and_dates_are_cut_into_readable_ranges(values, expected):
    assert sizes_of(by_range(pl.Series(values), few=4, most=4)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_each_number_lies_in_the_range_that_is_named(seed):
    random = np.random.default_rng(seed)
    values = random.standard_t(2, 200).round(random.integers(1, 9)) * 10.0 ** random.integers(-9, 1)
    cut = by_range(pl.Series(values), few=4, most=int(random.integers(2, 9)))
    for value, number in zip(values, cut.numbers, strict=True):
        name = cut.names[number]
        low, _, high = name.removesuffix(" or more").replace(" to ", " ").partition("under ")
        assert float(low or "-inf") <= value + 1e-14 * abs(value)
        assert value < float(high or "inf")


def test_rare_levels_fold_into_one():
    values = pl.Series(["a"] * 4 + ["A", "b", "b", "c", "d", None], dtype=pl.Categorical)
    assert sizes_of(by_level(values, 3, None)) == {"a": 5, "b": 2, "(2 others)": 2, None: 1}


def adopted(model, *, has_training=False):
    frame = table(1 + 4 * (pl.col("age") > 70)).to_pandas()
    X, y = frame[["size", "age"]], frame["y"]
    training = X[N_HELD:], y[N_HELD:]
    options = {"train": training} if has_training else {}
    return gw.Study.from_model(model.fit(*training), X[:N_HELD], y[:N_HELD], **options), X, y


@pytest.mark.parametrize("has_training", [False, True])
def test_a_forest_of_scikit_learns_has_a_spread(has_training):
    forest = RandomForestRegressor(5, min_samples_leaf=5, random_state=0)
    study, X, _ = adopted(forest, has_training=has_training)
    spread = np.std([tree.predict(X[:N_HELD].to_numpy()) for tree in forest.estimators_], axis=0)
    result = study.confidence("age")
    assert result.overall["spread"] == pytest.approx(spread.mean())
    np.testing.assert_allclose(result.least_certain(3)["spread"], np.sort(spread)[:-4:-1], 1e-4)


def test_a_model_with_no_spread_or_intervals_gives_the_rest():
    study, X, y = adopted(model := LinearRegression())
    result = study.confidence()
    assert result.overall["error"] == pytest.approx((model.predict(X) - y)[:N_HELD].abs().mean())
    assert 68 <= int(result.table["segment"][1].removeprefix("age > ")) <= 72
    assert not {"spread", "covered"} & set(result.table.columns)
    assert "no spread" in result.notes[-2]
    assert "no intervals" in result.notes[-1]
    with pytest.raises(gw.InputError, match="no chances, intervals or spread"):
        result.least_certain()


def test_few_rows_give_only_the_overall_figures():
    study = gw.Study(sales(20), target="price", n_estimators=5)
    result = study.confidence()
    assert result.table["rows"].to_list() == [4]
    assert "It takes 100 rows" in result.notes[0]
    assert study.confidence("size").table["error_se"].is_null().any()


def test_names_are_shown_as_typed_and_do_not_displace_figures(noisy_north):
    frame = noisy_north.rename({"region": "error", "age": "[red]$_$<b>", "size": "share"})
    result = copy.deepcopy(study_of(frame).confidence(["error", "[red]$_$<b>", "share"]))
    assert json.loads(result.to_json())["table"][0].keys() >= {"error (column)", "error"}
    assert "[red]$_$<b>" in repr(result)
    assert "<b>" not in result.to_html()


@pytest.mark.parametrize("show", ["error", "bias", "spread", "covered"])
def test_the_bars_are_the_figures(study, show):
    result = study.confidence("region")
    ax = result.plot(show=show)
    assert [bar.get_width() for bar in ax.patches] == result.table[show].to_list()
    assert [it.get_text() for it in ax.get_yticklabels()] == result.table["region"].to_list()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "regoin"}, "Did you mean 'region'"),
        ({"by": []}, "from 1 to 3"),
        ({"by": "age", "groups": 1}, "groups must be"),
        ({"groups": 3}, "Name them with by"),
        ({"coverage": 90}, "such as 0.9"),
        ({"where": "age > 200"}, "none where age > 200"),
    ],
)
def test_bad_arguments_are_refused(study, options, message):
    with pytest.raises(gw.InputError, match=message):
        study.confidence(**options)
