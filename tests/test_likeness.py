import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr

import glasswood as gw
from glasswood.analysis import likeness
from glasswood.analysis.likeness import Likeness, near_duplicates


def case_of(columns, **options):
    frame = pl.DataFrame(columns, nan_to_null=True)
    frame = frame.with_columns(target=np.random.default_rng(9).random(len(frame)))
    return gw.Study(frame, "target", n_estimators=1, min_samples_leaf=50, **options)._case


def measured(case):
    found = Likeness.of(case, np.arange(case.usual.rows.size))
    return found, found.among(np.arange(len(case.schema.names)))


def text(numbers):
    return [f"level {number}" for number in numbers]


def test_ordered_columns_agree_with_scipy():
    random = np.random.default_rng(0)
    values = random.normal(size=(800, 1)) * [1, -2, 3, 1, -1] + random.normal(size=(800, 5))
    values[:, 3], values[:3, 0] = values[:, 3].round(), [np.inf, -np.inf, 1e308]
    case = case_of(values)
    expected = np.abs(spearmanr(case.usual.features).statistic)
    found, matrix = measured(case)
    np.testing.assert_allclose(matrix, expected, atol=1e-4)
    tree = linkage(squareform(1 - expected, checks=False), "complete")
    np.testing.assert_allclose(cophenet(found.linked(np.arange(5))), cophenet(tree), atol=1e-4)


def test_categories_agree_with_tau_and_the_correlation_ratio():
    random = np.random.default_rng(0)
    first = random.integers(5, size=20_000)
    second = np.where(random.random(20_000) < 0.8, first % 4, random.integers(4, size=20_000))
    case = case_of({"a": text(first), "b": text(second), "c": first + random.random(20_000) * 1.5})
    frame = case.usual.frame.to_pandas()

    def tau(teller, told):
        shares = frame.groupby(teller)[told].value_counts(normalize=True)
        within = (shares**2).groupby(teller).sum() @ frame[teller].value_counts(normalize=True)
        overall = (frame[told].value_counts(normalize=True) ** 2).sum()
        return (within - overall) / (1 - overall)

    ranks = frame["c"].rank()
    frame["bin"] = ranks // 100
    ratio = ranks.groupby(frame["a"]).transform("mean").var() / ranks.var()
    matrix = measured(case)[1]
    assert matrix[0, 1] == pytest.approx(min(tau("a", "b"), tau("b", "a")) ** 0.5, abs=0.02)
    assert matrix[0, 2] == pytest.approx(min(ratio, tau("bin", "a")) ** 0.5, abs=0.02)
    np.testing.assert_array_equal(matrix, matrix.T)


@pytest.mark.parametrize("options", [{}, {"one_hot": 20}, {"fill_median": True}])
def test_copies_transforms_and_relabellings_are_grouped(options):
    random = np.random.default_rng(1)
    size, kind = random.normal(size=2000), random.integers(12, size=2000)
    day, shop = random.integers(900, size=2000), random.integers(300, size=2000)
    sparse = np.where(random.random(2000) < 0.7, np.nan, random.random(2000))
    columns = {
        "size": size,
        "kind": text(kind),
        "copy": size,
        "shrinking": np.exp(-size),
        "renamed": text(random.permutation(12)[kind]),
        "coded": random.permutation(12)[kind],
        "date": np.datetime64("2020-01-01") + day,
        "day": day,
        "shop": text(shop),
        "shop number": random.permutation(300)[shop],
        "sparse": sparse,
        "twice sparse": 2 * sparse,
        "same gaps": sparse * 0 + random.random(2000),
        "ticked": np.where(flag := random.random(2000) < 0.2, 1, np.nan),
        "answer": np.where(flag, "yes", "no"),
        "id": text(range(2000)),
        "other id": text(random.permutation(2000)),
        "family": text(shop % 6),
        "constant": np.ones(2000),
        "other constant": np.ones(2000),
        "empty": np.full(2000, np.nan),
    }
    expected = [
        ("size", "copy", "shrinking"),
        ("kind", "renamed", "coded"),
        ("date", "day"),
        ("shop", "shop number"),
        ("sparse", "twice sparse"),
        ("ticked", "answer"),
    ]
    assert near_duplicates(case_of(columns, **options)) == expected


def test_loose_links_make_no_chain():
    steps = np.random.default_rng(0).normal(size=(1000, 40))
    case = case_of({f"window {at}": steps[:, at : at + 25].sum(axis=1) for at in range(15)})
    groups = near_duplicates(case)
    assert len(groups) > 3
    for group in groups:
        ranked = case.usual.frame.select(group).to_pandas().corr("spearman")
        assert ranked.min(axis=None) >= likeness.ALIKE


@pytest.mark.parametrize("kind", ["numbers", "rare flags", "levels"])
def test_chance_makes_no_groups_in_a_short_wide_table(kind):
    values = np.random.default_rng(0).random((14, 400))
    drawn = {"numbers": values, "rare flags": values < 0.15, "levels": values // 0.2}[kind]
    case = case_of(drawn, categories=[f"column_{at}" for at in range(400) if kind == "levels"])
    assert near_duplicates(case) == []


def test_a_wide_table_is_clustered_in_pieces(monkeypatch):
    monkeypatch.setattr(likeness, "MOST_LINKED", 20)
    values = np.random.default_rng(0).random((60, 150))
    groups = near_duplicates(case_of(np.hstack([values, -values])))
    assert groups == [(f"column_{at}", f"column_{at + 150}") for at in range(150)]


def test_the_order_of_the_rows_is_not_taken_for_likeness():
    rows = np.arange(1000)
    matrix = measured(case_of({"slow": text(rows // 100), "fast": text(rows % 5)}))[1]
    assert matrix[0, 1] == 0
