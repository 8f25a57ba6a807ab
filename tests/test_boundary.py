"""Study.boundary."""

from datetime import datetime, time, timedelta

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from tables import sales

import glasswood as gw

SALES = sales(400)


def study_of(frame, target, **options):
    """Every row trains."""
    settings = {"n_estimators": 5, "min_samples_leaf": 3} | options
    return gw.Study(frame, target, validation=frame[:30], **settings)


def disc():
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 600))
    return pl.DataFrame({"a": a, "$_$": b, "place": np.where(a**2 + b**2 < 0.5, "in", "out")})


def test_a_planted_region_is_found_and_drawn_the_right_way_up():
    frame = disc().with_columns(place=(pl.col("a") > 0) & (pl.col("$_$") > 0.5))
    found = study_of(frame, "place").boundary("a", "$_$", points=40)
    table = found.table
    assert (table["prediction"] == ((table["x"] > 0) & (table["y"] > 0.5))).mean() > 0.97
    image = found.plot().images[0]
    is_orange = image.get_array()[..., 0] > image.get_array()[..., 2]
    assert image.origin == "lower"
    assert (is_orange.ravel() == table["prediction"].to_numpy()).all()


@pytest.mark.parametrize("pair", [("size", "region"), ("sold", "size"), ("sold", "colour")])
def test_dropping_the_others_is_a_study_of_two_columns(pair):
    found = study_of(SALES, "price", log_target=True).boundary(*pair, points=15)
    alone = study_of(SALES.select(*pair, "price"), "price", log_target=True)
    cells = found.table.select(pl.col("x").alias(pair[0]), pl.col("y").alias(pair[1]))
    np.testing.assert_allclose(found.table["prediction"], alone.predict(cells))
    assert "without the 2 other columns" in found.notes[0]


def test_averaging_is_the_mean_prediction_with_derived_columns_following():
    frame = SALES[:60]
    study = study_of(frame, "price", derive={"twice": "size * 2"})
    found = study.boundary("size", "region", others="average", rows=60, points=4)
    for _, size, region, prediction in found.table.rows():
        changed = frame.with_columns(size=pl.lit(size), region=pl.lit(region))
        assert prediction == pytest.approx(study.predict(changed).mean())
    assert "mean over 60 training rows" in found.notes[0]
    assert "'twice' changed too" in found.to_html().replace("&#39;", "'")


def test_several_models_stand_side_by_side_in_one_axes():
    frame, models = disc(), {"line": LogisticRegression(), "near": KNeighborsClassifier(1)}
    found = study_of(frame, "place").boundary("a", "$_$", models, points=20)
    near = found.table.filter(model="near")
    theirs = KNeighborsClassifier(1).fit(frame[:, :2].to_numpy(), frame["place"].to_numpy())
    assert near["prediction"].to_list() == theirs.predict(near["x", "y"].to_numpy()).tolist()
    ax = Figure().add_subplot()
    assert found.plot(ax) is ax
    assert [panel.get_title().split("\n")[0] for panel in ax.child_axes] == ["line", "near"]
    assert "$_$" in found.to_html()


def test_placeholders_and_infinities_stay_off_the_axis_and_are_counted():
    made = np.random.default_rng(0).integers(1990, 2010, 400).astype(float)
    made[:40], made[40:45], made[45:50] = 1000, np.inf, np.nan
    found = study_of(SALES.with_columns(made=made), "price").boundary("made", "colour")
    assert found.table["x"].unique().sort().to_list() == list(range(1990, 2010))
    assert "50 of 400" in found.notes[-1]
    assert len(found.plot().collections[0].get_offsets()) == 350


def test_constraints_on_all_the_columns_do_not_stop_a_fit_on_two():
    study = study_of(SALES.drop("sold"), "price", monotonic_cst=[1, 0, 0])
    found = study.boundary("size", "region")
    assert np.corrcoef(found.table["x"], found.table["prediction"])[0, 1] > 0.7
    assert "without monotonic_cst" in found.notes[1]


def test_coarse_dates_share_a_weekday():
    found = study_of(SALES, "price").boundary("sold", "size", LinearRegression(), points=30)
    assert found.table["x"].dt.weekday().n_unique() == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda n: n % 2 == 0,
        lambda n: 2**60 + n,
        lambda n: datetime(2024, 1, 1) + timedelta(minutes=n),
        lambda n: datetime(2024, 1, 1) + timedelta(hours=7 * n),
        lambda n: timedelta(minutes=n),
        lambda n: time(n % 24, n % 60),
        lambda n: f"level {n % 20}" if n % 3 else None,
    ],
)
def test_any_kind_of_column_can_be_an_axis(make):
    frame = SALES[:100].with_columns(odd=pl.Series([make(n) for n in range(100)]))
    found = study_of(frame, "price").boundary("odd", "size", points=10)
    assert found.table["x"].dtype == frame["odd"].dtype
    assert 2 <= found.table["x"].n_unique() <= 12
    assert all(text.get_text() for text in found.plot().get_xticklabels())


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("size", "size"), {}, "two different"),
        (("size", "price"), {}, "is the target"),
        (("size", "regoin"), {}, "Did you mean 'region'"),
        (("size", "same"), {}, "does not vary"),
        (("size", "sold", LogisticRegression()), {}, "must be a regressor"),
        (("size", "sold"), {"others": "mean"}, "'drop' or 'average'"),
        (("size", "sold"), {"points": 5000}, "at most 1,000"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, options, message):
    with pytest.raises(gw.InputError, match=message):
        study_of(SALES.with_columns(same=1), "price").boundary(*arguments, **options)
