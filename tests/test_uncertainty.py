import copy
import io
import pickle
import sys

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.calibration import calibration_curve
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss, roc_auc_score
from tables import sales, shops

import glasswood as gw
from glasswood.forest import intervals, spread


def noisy(n_rows, seed=0):
    """Features, a target, and its true mean and standard deviation."""
    random = np.random.default_rng(seed)
    X = random.random((n_rows, 4))
    mean, noise = 5 * np.sin(3 * X[:, 0]), 0.2 + 2 * X[:, 1] ** 2
    return X, random.normal(mean, noise), mean, noise


def classes(n_rows, n_classes, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, n_classes + 4))
    chances = softmax(1.5 * X[:, :n_classes], axis=1)
    return X, (chances.cumsum(axis=1) < random.random((n_rows, 1))).sum(axis=1), chances


def regressor(X, y, n_trees=60, **parameters):
    return gw.RandomForestRegressor(n_trees, random_state=0, **parameters).fit(X, y)


def inside(bounds, y):
    return (bounds[:, 0] <= np.asarray(y)) & (np.asarray(y) <= bounds[:, 1])


@pytest.fixture(scope="module")
def model():
    return regressor(*noisy(4000)[:2])


def test_the_spread_is_that_of_the_trees_in_chunks_of_any_size(model, monkeypatch):
    X, y, _ = classes(200, 3)
    classifier = gw.RandomForestClassifier(10).fit(X, y)
    whole = model.predict_interval(X[:, :4])
    monkeypatch.setattr(spread, "VOTES_AT_A_TIME", 500)
    monkeypatch.setattr(intervals, "ROWS_AT_A_TIME", 33)
    for fitted, rows in (model, X[:, :4]), (classifier, X):
        expected = fitted.predict_trees(rows).std(axis=1)
        np.testing.assert_allclose(fitted.predict_std(rows), expected, atol=1e-12)
    np.testing.assert_array_equal(model.predict_interval(X[:, :4]), whole)


@pytest.mark.parametrize(("coverage", "slack"), [(0.5, 0.035), (0.9, 0.02), (0.99, 0.007)])
def test_intervals_cover_what_they_say(model, coverage, slack):
    X, y, *_ = noisy(5000, seed=1)
    bounds = model.predict_interval(X, coverage)
    assert inside(bounds, y).mean() == pytest.approx(coverage, abs=slack)
    assert inside(bounds, model.predict(X)).all()


def test_widths_follow_the_noise(model):
    X, y, _, noise = noisy(5000, seed=1)
    bounds = model.predict_interval(X)
    assert inside(bounds, y)[noise > np.quantile(noise, 0.8)].mean() > 0.86
    assert np.corrcoef(np.ptp(bounds, axis=1), noise)[0, 1] > 0.93


def test_quantiles_are_near_the_true_ones_and_never_cross(model):
    X, _, mean, noise = noisy(2000, seed=1)
    levels = [0.9, 0.1, 0.5]
    truth = norm.ppf(levels, mean[:, None], noise[:, None])
    assert np.abs(model.predict_quantiles(X, levels) - truth).mean() < 0.3
    many = model.predict_quantiles(X, [1e-7, *np.linspace(0.01, 0.99, 30), 1 - 1e-7])
    assert np.isfinite(many).all()
    assert (np.diff(many) >= 0).all()
    assert model.predict_quantiles(X, 0.5).shape == (2000, 1)


def test_the_longer_side_is_where_the_tail_is():
    random = np.random.default_rng(0)
    X = random.random((4000, 2))
    sign = np.where(X[:, 0] > 0.5, 1, -1)
    fitted = regressor(X, sign * random.exponential(size=4000), min_samples_leaf=30)
    below, above = np.abs(fitted.predict_interval(X) - fitted.predict(X)[:, None]).T
    assert np.median((above / below)[sign > 0]) > 1.4
    assert np.median((below / above)[sign < 0]) > 1.4


@pytest.mark.parametrize("closed_value", [0.0, 20.1])
def test_rows_known_exactly_take_no_coverage_from_the_rest(closed_value):
    X, y, *_ = noisy(8000)
    X[:, 2] = is_open = X[:, 2] > 0.6
    y = np.where(is_open, y + 50, closed_value)
    bounds = regressor(X[:4000], y[:4000]).predict_interval(X[4000:])
    covered, is_open = inside(bounds, y[4000:]), is_open[4000:]
    assert covered[~is_open].all()
    assert np.quantile(np.ptp(bounds[~is_open], axis=1), 0.9) < 1e-9
    assert 0.85 < covered[is_open].mean() < 0.92


def test_quantiles_of_a_rating_are_ratings():
    random = np.random.default_rng(0)
    X = random.integers(3, size=(4000, 2))
    y = 1 + random.binomial(4, (1 + X[:, 0]) / 4)
    fitted = regressor(X[:2000], y[:2000])
    assert set(fitted.predict_quantiles(X, [0.01, 0.5, 0.99]).ravel()) <= {1, 2, 3, 4, 5}
    assert inside(fitted.predict_interval(X[2000:]), y[2000:]).mean() >= 0.9


def test_bounds_respect_a_cap_and_the_sign():
    X, y, *_ = noisy(1000)
    bounds = regressor(X, np.abs(y).clip(max=6)).predict_interval(X, 0.999)
    assert (bounds.min(), bounds.max()) == pytest.approx((0, 6))


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-200, 0), (2.0**200, 0), (1, 1e9), (-3, 7)])
def test_units_do_not_matter(scale, shift):
    X, y, *_ = noisy(1500)
    plain = regressor(X[:1000], y[:1000]).predict_interval(X[1000:])
    moved = regressor(X[:1000], scale * y[:1000] + shift).predict_interval(X[1000:])
    assert np.abs(np.sort((moved - shift) / scale) - plain).mean() < 0.05 * np.ptp(plain, 1).mean()


def test_tiny_tables_cover_on_average():
    X, y, *_ = noisy(500, seed=99)
    fits = (regressor(*noisy(15, seed)[:2], 30) for seed in range(25))
    assert 0.86 < np.mean([inside(it.predict_interval(X), y) for it in fits]) < 0.98
    np.testing.assert_allclose(regressor(X, np.full(500, 0.1)).predict_interval(X), 0.1)


def test_rows_of_no_weight_do_not_calibrate():
    X, y, *_ = noisy(1000)
    weights = np.arange(1000) % 2
    fitted = gw.RandomForestRegressor(30).fit(X, np.where(weights, y, 1e6), weights)
    assert fitted.predict_interval(X).max() < 50


def test_the_fit_keeps_a_copy_and_a_pickle_keeps_no_row():
    X, y, *_ = noisy(300)
    rows, expected = X.copy(), regressor(X, y).predict_interval(X)
    fitted = regressor(X, y)
    X[:], y[:] = 0, 0
    pickled = pickle.dumps(fitted)
    assert not any(row.tobytes() in pickled for row in rows)
    for each in fitted, pickle.loads(pickled), copy.deepcopy(fitted):
        np.testing.assert_array_equal(each.predict_interval(rows), expected)
    assert fitted.fit(rows, 1000 + rows[:, 0]).predict_interval(rows).min() > 999


@pytest.mark.parametrize("family", [gw.DecisionTreeRegressor, gw.ExtraTreesRegressor])
def test_a_model_with_no_rows_out_of_bag_is_calibrated_by_hand(family):
    X, y, *_ = noisy(7000)
    tree = family(min_samples_leaf=10, random_state=0).fit(X[:2000], y[:2000])
    assert tree.calibration_ is None
    with pytest.raises(gw.InputError, match=r"calibrate\(X, y\)"):
        tree.predict_interval(X)
    bounds = tree.calibrate(X[2000:4000], y[2000:4000]).predict_interval(X[4000:])
    assert inside(bounds, y[4000:]).mean() == pytest.approx(0.9, abs=0.025)


def test_bad_arguments_are_refused(model):
    X = np.zeros((3, 4))
    for coverage in 0, 1, 90, "0.9", np.nan, True:
        with pytest.raises(gw.InputError, match="coverage must be above 0 and below 1"):
            model.predict_interval(X, coverage)
    with pytest.raises(gw.InputError, match="quantiles"):
        model.predict_quantiles(X, [0.5, 95])
    with pytest.raises(gw.InputError, match="at least 5 rows"):
        model.calibrate(X, [1, 2, 3])
    with pytest.raises(gw.InputError, match="'c', which the fit did not"):
        gw.RandomForestClassifier(2).fit(X, list("aba")).calibrate(X, list("abc"))
    with pytest.raises(NotFittedError):
        gw.RandomForestRegressor().predict_interval(X)
    assert not hasattr(gw.RandomForestClassifier(), "predict_interval")


@pytest.mark.parametrize("n_classes", [2, 4])
def test_calibrated_chances_are_nearer_the_true_ones(n_classes):
    X, y, truth = classes(5000, n_classes)
    timid = gw.RandomForestClassifier(40, max_depth=3, max_features="sqrt", random_state=0)
    fitted = timid.fit(X[:3000], y[:3000])
    X, y, truth = X[3000:], y[3000:], truth[3000:]
    before, after = fitted.predict_proba(X), fitted.predict_calibrated_proba(X)
    np.testing.assert_allclose(after.sum(axis=1), 1)
    assert np.abs(after - truth).mean() < 0.7 * np.abs(before - truth).mean()
    assert log_loss(y, after) < log_loss(y, before)
    if n_classes == 2:
        assert roc_auc_score(y, after[:, 1]) == pytest.approx(roc_auc_score(y, before[:, 1]))


def test_a_study_answers_in_the_targets_own_units():
    X, y, *_ = noisy(4000)
    frame = pl.DataFrame(X).with_columns(price=1000 * np.exp(y / 5))
    study = gw.Study(frame[:2000], "price", log_target=True, n_estimators=50)
    new = frame[2000:]
    for each in study, pickle.loads(pickle.dumps(study.refit())):
        bounds = each.predict_interval(new)
        assert inside(bounds, new["price"]).mean() == pytest.approx(0.9, abs=0.03)
        np.testing.assert_allclose(each.predict_quantiles(new, [0.05, 0.95]), bounds)
        assert 0.02 < np.median(each.predict_std(new) / each.predict(new)) < 0.3


def test_later_rows_calibrate_a_forecast():
    frame = shops(n_days=150, n_shops=40, drift=2).with_columns(pl.format("s{}", "shop"))
    past, future = frame[: 130 * 40], frame[130 * 40 :]
    forecast = gw.Study(past, "sales", time="day", horizon="20d", n_estimators=30).refit()
    blind = gw.Study(past, "sales", n_estimators=30).refit()
    assert inside(forecast.predict_interval(future), future["sales"]).mean() > 0.84
    assert inside(blind.predict_interval(future), future["sales"]).mean() < 0.8


def test_two_groups_are_too_few_for_intervals_but_not_for_a_model(tmp_path):
    x = np.random.default_rng(0).normal(size=200)
    frame = pl.DataFrame({"shop": np.arange(200) % 2, "x": x, "y": x.round(1)})
    study = gw.Study(frame, "y", group="shop", n_estimators=5)
    for model in study.refit(), gw.load(study.save(tmp_path / "m.gw")):
        assert model.predict(frame) == pytest.approx(x, abs=1)
    with pytest.raises(gw.InputError, match="Too few rows could be held out"):
        study.predict_interval(frame)


def test_new_groups_calibrate_for_new_groups():
    random = np.random.default_rng(0)
    patient = np.arange(6000) // 10
    trait, level = random.normal(size=(2, 600))[:, patient]
    frame = pl.DataFrame({"patient": patient, "trait": trait, "y": random.normal(level, 0.2)})
    study = gw.Study(frame[:3000], "y", group="patient", n_estimators=30)
    X = frame.select("trait")
    forest = gw.RandomForestRegressor(50, random_state=0)
    for each in (
        study,
        study.refit(),
        forest.fit(X[:3000], frame["y"][:3000], groups=patient[:3000]),
    ):
        covered = inside(each.predict_interval(X[3000:]), frame["y"][3000:])
        assert covered.mean() == pytest.approx(0.9, abs=0.05)


def test_the_validation_rows_never_calibrate_the_model_that_they_judge():
    frame = shops(n_days=100)
    is_judge = pl.col("day") > frame["day"][80 * 12 - 1]
    spoilt = frame.with_columns(pl.col("sales") + 500 * is_judge)
    clean, other = (
        gw.Study(it, "sales", time="day", horizon="20d", n_estimators=20) for it in (frame, spoilt)
    )
    np.testing.assert_array_equal(clean.predict_interval(frame), other.predict_interval(frame))
    assert np.ptp(other.refit().predict_interval(frame[-12:]), axis=1).min() > 300


@pytest.fixture(scope="module")
def priced():
    return gw.Study(sales(400), "price", n_estimators=20).refit()


def test_one_table_holds_everything_from_a_source_that_is_read_once(priced, monkeypatch):
    text = b"prediction,sold,size,region,colour\n007,2023-01-02,05,North,red\n"
    text += b"1.50,2023-01-07,9,East,red\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    frame, notes = priced.predict_table("-", ids=["prediction", "size"], coverage=0.8)
    assert frame.columns == ["prediction", "size", "prediction'", "lower", "upper"]
    assert frame[:, :2].rows() == [("007", "05"), ("1.50", "9")]
    assert "East" in notes[0]
    with pytest.warns(gw.DataWarning, match="East"):
        expected = np.c_[
            priced.predict(io.BytesIO(text)), priced.predict_interval(io.BytesIO(text), 0.8)
        ]
    np.testing.assert_array_equal(frame[:, 2:].to_numpy(), expected)


def test_a_table_of_classes():
    frame = sales(400)
    study = gw.Study(frame, "region", n_estimators=20)
    fitted = study.refit()
    for calibrated in False, True:
        table = fitted.predict_table(frame, probabilities=True, calibrated=calibrated).frame
        assert table.columns[1:] == [f"probability_{name}" for name in fitted.classes]
        chances = fitted.predict_proba(frame, calibrated=calibrated)
        np.testing.assert_array_equal(table[:, 1:].to_numpy(), chances)
        assert table["prediction"].to_list() == [fitted.classes[at] for at in chances.argmax(1)]
    assert study.predict_std(frame).shape == (400, 3)
    with pytest.raises(gw.InputError, match="holds classes"):
        study.predict_interval(frame)
    with pytest.raises(gw.InputError, match="baseline"):
        study.predict_proba(frame, using="mean", calibrated=True)


def test_a_model_refuses_what_it_cannot_give(priced):
    with pytest.raises(gw.InputError, match="is a quantity"):
        priced.predict_table(sales(5), probabilities=True)
    with pytest.raises(gw.InputError, match="Did you mean 'size'"):
        priced.predict_table(sales(5), ids="sise")


def test_coverage_is_counted_on_the_validation_rows():
    frame = sales(900)
    training, later = frame[:600], frame[600:]
    study = gw.Study(training, "price", validation=later, log_target=True, n_estimators=30)
    result, bounds = study.coverage(0.8), study.predict_interval(later, 0.8)
    whole, fifths = result.table.row(0, named=True), result.table[1:]
    assert whole["covered"] == pytest.approx(inside(bounds, later["price"]).mean())
    assert whole["above"] == pytest.approx((later["price"].to_numpy() > bounds[:, 1]).mean())
    assert whole["median_width"] == pytest.approx(np.median(np.ptp(bounds, axis=1)))
    assert fifths["rows"].sum() == 300
    assert fifths["median_width"].is_sorted()
    assert "80% intervals" in result.headline
    assert "<svg" in result.to_html()
    assert "too narrow" not in result.notes[0]
    dearer = later.with_columns(pl.col("price") + 10)
    study = gw.Study(training, "price", validation=dearer, n_estimators=30)
    assert "too narrow" in study.coverage().notes[0]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_reliability_table_is_scikit_learns_curve(n_classes):
    X, y, _ = classes(2000, n_classes)
    frame = pl.DataFrame(X).with_columns(kind=pl.Series(["$a$", "b", "c"]).gather(y))
    study = gw.Study(frame[:1000], "kind", validation=frame[1000:], n_estimators=20)
    result = study.calibration()
    for name in "raw", "calibrated":
        chances = study.predict_proba(frame[1000:], calibrated=name == "calibrated")
        named = np.ones(1000, int) if n_classes == 2 else chances.argmax(axis=1)
        expected = calibration_curve(y[1000:] == named, chances[range(1000), named], n_bins=10)
        found = result.table.filter(chances=name).select("happened", "said")
        np.testing.assert_allclose(found.to_numpy().T, expected)
    assert "<svg" in result.to_html()


@pytest.mark.parametrize("options", [{}, {"bootstrap": False}, {"time": "sold"}, {"group": "size"}])
@pytest.mark.parametrize("target", ["price", "colour"])
def test_the_smallest_study_can_be_refitted_and_answers_or_says_why_not(target, options):
    frame = sales(12)
    study = gw.Study(frame, target, n_estimators=10, **options)
    assert study.refit().predict_table(frame).frame.height == 12
    try:
        said = (study.coverage() if target == "price" else study.calibration()).to_html()
    except gw.InputError as error:
        said = str(error)
    assert "<svg" in said or "Too few rows" in said


def test_few_trees_do_not_make_intervals_too_wide():
    X, y, *_ = noisy(9000)
    bounds = regressor(X[:4000], y[:4000], n_trees=15).predict_interval(X[4000:])
    assert inside(bounds, y[4000:]).mean() == pytest.approx(0.9, abs=0.025)


def test_added_trees_are_calibrated_afresh():
    X, y, *_ = noisy(500)
    grown = regressor(X, y, 10, warm_start=True)
    grown.predict_interval(X)
    grown.set_params(n_estimators=30).fit(X, y)
    np.testing.assert_allclose(grown.predict_interval(X), regressor(X, y, 30).predict_interval(X))


def test_several_targets_have_a_spread_but_no_interval():
    X, y, mean, _ = noisy(100)
    fitted = regressor(X, np.c_[y, mean], 5)
    assert fitted.predict_std(X).shape == (100, 2)
    with pytest.raises(gw.InputError, match="predict_interval does not support several targets"):
        fitted.predict_interval(X)
