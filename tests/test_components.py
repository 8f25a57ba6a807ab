"""Principal components: gw.PCA, gw.components and Study.components."""

import json
import pickle
from datetime import date, datetime, time, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import datasets, decomposition
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from tables import sales

import glasswood as gw

DIGITS, WINE, SALES = datasets.load_digits(), datasets.load_wine(), sales(400)


def planted(n_rows=400):
    """Two factors: one moves a, b and c together, and the other sets d against e."""
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, n_rows))
    signals = {"a": first, "b": first, "c": first, "d": second, "e": -second}
    return pl.DataFrame(
        {
            name: 10**at * (signal + random.normal(0, 0.1, n_rows))
            for at, (name, signal) in enumerate(signals.items())
        }
    )


@estimator_checks.parametrize_with_checks([gw.PCA(), gw.PCA(1, standardise=False, whiten=True)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_names_and_output_follow_scikit_learn():
    estimator_checks.check_transformer_get_feature_names_out("PCA", gw.PCA())
    scores = gw.PCA(2).set_output(transform="pandas").fit_transform(SALES.to_pandas())
    assert list(scores.columns) == ["pca0", "pca1"]


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("amount", [3, 0.8])
def test_it_is_scikit_learns_after_filling_and_scaling(amount, whiten):
    X = np.where(np.random.default_rng(0).random(WINE.data.shape) < 0.05, np.nan, WINE.data)
    steps = SimpleImputer(), StandardScaler(), decomposition.PCA(amount, whiten=whiten)
    theirs, ours = make_pipeline(*steps).fit(X[::2]), gw.PCA(amount, whiten=whiten).fit(X[::2])
    scores = ours.transform(X)
    np.testing.assert_allclose(scores, theirs.transform(X), atol=1e-9)
    np.testing.assert_allclose(ours.inverse_transform(scores), theirs[1:].inverse_transform(scores))


def test_pixels_are_not_standardised_and_give_pictures():
    found, theirs = gw.components(DIGITS.data, 0.9), decomposition.PCA(0.9).fit(DIGITS.data)
    assert (found.n_components, found.image) == (theirs.n_components_, (8, 8))
    assert "share a unit" in found.notes[0]
    np.testing.assert_allclose(
        found.table["share"][: found.n_components], theirs.explained_variance_ratio_
    )
    rebuilt = theirs.inverse_transform(theirs.transform(DIGITS.data))
    np.testing.assert_allclose(found.reconstruction().table.to_numpy(), rebuilt, atol=1e-8)
    assert len(found.reconstruction().plot().images) == 4 * 8
    assert len(found.loadings().plot().images) == 12
    assert gw.components(DIGITS.images[:, :6]).image == (6, 8)


def test_the_guess_at_a_shared_unit():
    def is_standardised(X):
        return gw.PCA(1).fit(X).measures_.is_standardised

    noise = np.random.default_rng(0).normal(size=(30, 256))
    assert not is_standardised(noise)
    assert gw.components(noise).image is None
    assert is_standardised(noise * np.logspace(0, 4, 256))
    assert is_standardised(np.column_stack([noise, 100 * np.arange(30)]))
    assert is_standardised(noise[:, :10])
    assert is_standardised(datasets.load_breast_cancer().data)


def test_planted_factors_are_found_and_worded():
    found = gw.components(planted())
    first, second = found.table["meaning"][:2]
    assert found.elbow == found.n_components == 2
    assert sorted(first.removeprefix("rises with ").replace(" and", ",").split(", ")) == [*"abc"]
    assert second in ("contrasts d with e", "contrasts e with d")
    loadings = found.loadings().table
    assert loadings["column"].to_list() == [*"abcde"]
    np.testing.assert_allclose(loadings["PC1"][:3], 3**-0.5, atol=0.02)
    rebuilt = found.reconstruction(1)
    left = (rebuilt.table - planted()).to_numpy().var(axis=0) / planted().to_numpy().var(axis=0)
    np.testing.assert_allclose(rebuilt.kept["kept"], 1 - left, atol=1e-9)


def test_all_components_give_back_every_kind_of_column():
    n = np.arange(60)
    frame = pl.DataFrame(
        {
            "*": np.sin(n),
            "same": np.full(60, 0.1),
            "text": [["a", "b", "c", None][at % 4] for at in n],
            "grade": pl.Series(
                [["low", "high"][at % 7 % 2] for at in n], dtype=pl.Enum(["low", "high"])
            ),
            "day": [date(2024, 1, 1) + timedelta(int(at**2)) for at in n],
            "wait": [timedelta(seconds=int(at % 11)) for at in n],
            "id": 2**60 + n % 13,
        }
    )
    model = pickle.loads(pickle.dumps(gw.PCA().fit(frame)))
    wanted = frame.with_columns(pl.col("grade").cast(pl.String))
    assert_frame_equal(model.inverse_transform(model.transform(frame[::-1]))[::-1], wanted)
    assert_frame_equal(gw.components(frame).reconstruction(9).table, wanted)


def test_moments_and_times_of_day_come_back():
    frame = pl.DataFrame(
        {
            "at": [datetime(2024, 1, 1 + n, n) for n in range(9)],
            "t": [time(n % 4) for n in range(9)],
        }
    )
    rebuilt = gw.components(frame, 2).reconstruction().table
    for name in frame.columns:
        assert (rebuilt[name] - frame[name]).abs().max() < timedelta(milliseconds=1)


def test_a_text_column_weighs_as_much_as_a_number():
    model = gw.PCA().fit(SALES.select("size", "region"))
    assert model.explained_variance_.sum() * 399 / 400 == pytest.approx(2)


def test_what_was_done_to_the_columns_is_said():
    frame = SALES.with_columns(
        gappy=pl.when(pl.col("size") > 5).then(pl.col("size")),
        steep=1 / pl.col("size"),
        same=1,
        name=pl.format("n{}", pl.int_range(pl.len())),
    )
    notes = "\n".join(gw.components(frame).notes)
    n_gaps = frame["gappy"].null_count()
    for words in f"'gappy': {n_gaps} gaps", "'steep': inf", "'same': never", "Left out 'name'":
        assert words in notes
    with pytest.warns(gw.DataWarning, match="Left out 'name'"):
        assert np.isfinite(gw.PCA().fit_transform(frame)).all()


def test_it_is_a_step_before_a_model_on_raw_columns():
    X, y = SALES.drop("price").to_pandas(), SALES["price"].to_numpy()
    assert cross_val_score(make_pipeline(gw.PCA(0.99), Ridge()), X, y, cv=3).min() > 0.9


@pytest.mark.parametrize("options", [{}, {"one_hot": 5, "fill_median": True}])
def test_a_study_uses_its_training_rows_alone(options):
    later = SALES[300:].with_columns(pl.col("size") * 1000)
    found = gw.Study(SALES[:300], "price", validation=later, **options).components(3)
    alone = gw.components(SALES[:300], 3, target="price")
    assert_frame_equal(found.table, alone.table)
    assert_frame_equal(found.projection().table, alone.projection().table)
    assert found.projection().table["target"].to_list() == SALES["price"][:300].to_list()


@pytest.mark.parametrize("target", ["region", "price", None])
def test_every_view_shows_itself_with_names_as_typed(target):
    found = gw.components(SALES.rename({"size": "$_$ <b>"}), 3, target=target)
    for view in found, found.loadings(), found.projection(1, 3), found.reconstruction():
        assert view.headline[:20] in repr(view)
        assert json.loads(view.to_json())["table"]
        assert "<b>" not in view.to_html()
    assert "$_$ <b>" in [text.get_text() for text in found.loadings().plot().get_yticklabels()]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gw.components(planted(), 6), "count from 1 to 5"),
        (lambda: gw.components(planted(), 1.0), "share of the variance"),
        (lambda: gw.components(planted(), standardise="no"), "True, False or 'auto'"),
        (lambda: gw.components(planted(), standardize=True), "no option"),
        (lambda: gw.components(planted(), image=(2, 2)), "each of the 5 columns"),
        (lambda: gw.components(planted(), target="z"), "no column 'z'"),
        (lambda: gw.components(planted(), target=[1, 2]), "each of 400 rows"),
        (lambda: gw.components(planted()).projection(1, 9), "has 5 components"),
        (lambda: gw.components(np.ones((5, 3))), "varies"),
        (lambda: gw.components(pl.DataFrame({"name": [*"abcdefgh"]})), "varies"),
        (lambda: gw.components(np.eye(3) * 1e200), "larger units"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(gw.InputError, match=message):
        call()
