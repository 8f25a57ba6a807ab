"""gw.Encoder."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from tables import sales

import glasswood as gw

SALES = sales(600)
X, Y = SALES.drop("price"), SALES["price"].to_numpy()


@estimator_checks.parametrize_with_checks([gw.Encoder(), gw.Encoder(fill_median=True, one_hot=4)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_scikit_learns_checks_of_names_and_output(check):
    check("Encoder", gw.Encoder())


@pytest.mark.parametrize("model", [Ridge(), RandomForestRegressor(20, random_state=0)])
def test_a_pipeline_learns_from_raw_columns_with_gaps(model):
    gappy = X.to_pandas()
    gappy.loc[::50, ["size", "region", "sold"]] = None
    pipeline = make_pipeline(gw.Encoder(one_hot=10, fill_median=True), model)
    assert cross_val_score(pipeline, gappy, Y, cv=3).min() > 0.8
    twin = pickle.loads(pickle.dumps(clone(pipeline).fit(gappy, Y)))
    np.testing.assert_array_equal(twin.predict(gappy), pipeline.fit(gappy, Y).predict(gappy))


def test_one_hot_and_the_median_agree_with_pandas():
    table = pd.DataFrame({"c": list("abca"), "n": [1, None, 4, 9]}, index=[7, 5, 3, 1])
    found = (
        gw.Encoder(one_hot=3, fill_median=True).set_output(transform="pandas").fit_transform(table)
    )
    expected = pd.get_dummies(table["c"], prefix="c", prefix_sep="=")
    expected["n"], expected["n (missing)"] = table["n"].fillna(4), table["n"].isna()
    pd.testing.assert_frame_equal(found, expected.astype(float), check_column_type=False)


@pytest.mark.parametrize("convert", [pl.DataFrame.to_pandas, pl.DataFrame.to_arrow])
def test_any_frame_gives_the_same_features(convert):
    encoder = gw.Encoder(drop="size")
    np.testing.assert_array_equal(
        encoder.fit_transform(convert(X)), clone(encoder).fit_transform(X)
    )
    assert encoder.feature_names_in_.tolist() == X.columns


@pytest.mark.parametrize("convert", [list, lambda rows: np.array(rows, object)])
def test_an_array_may_mix_numbers_and_text(convert):
    rows = convert([[1.5, "b"], [np.nan, "a"], [2, np.nan], [None, None]])
    expected = [[1.5, 1], [np.nan, 0], [2, np.nan], [np.nan, np.nan]]
    np.testing.assert_array_equal(gw.Encoder().fit_transform(rows), expected)


def test_names_pass_through_an_earlier_step():
    pipeline = make_pipeline(SimpleImputer(), gw.Encoder(categories="x1", one_hot=2))
    pipeline.fit(pd.DataFrame({"a": [1, 2], "b": [7, 8]}))
    assert pipeline.get_feature_names_out().tolist() == ["a", "b=7", "b=8"]
