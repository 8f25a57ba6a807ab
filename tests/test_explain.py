"""Explanations and differences, against predictions, brute force and planted truths."""

import json
import pickle
import tracemalloc
from datetime import date
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from tables import sales

import glasswood as gw
from glasswood.analysis.explaining import accounts, asked, explain

TABLE = sales(800)
COLUMNS = ["sold", "size", "region", "colour"]
METHODS = ["path", "shap"]
NEW = {"sold": date(2023, 3, 1), "size": 45, "region": "North", "colour": "red"}
OLD = NEW | {"size": 10, "region": "South"}


def study_of(table=TABLE, **options):
    return gw.Study(table, "price", **{"n_estimators": 8, "max_features": 1.0} | options)


def banded(*names):
    ranks = pl.col("price").rank("ordinal") - 1
    return TABLE.with_columns(
        price=(ranks * len(names) // pl.len()).replace_strict(dict(enumerate(names)))
    )


@pytest.fixture(scope="module")
def study():
    return study_of()


@pytest.fixture(scope="module")
def logged():
    return study_of(log_target=True)


@pytest.fixture(scope="module")
def graded():
    return study_of(banded("low", "middle", "top"))


def texts(ax):
    return [it.get_text() for it in ax.get_yticklabels()], [it.get_text() for it in ax.texts]


@pytest.mark.parametrize("method", METHODS)
def test_contributions_add_up_and_find_the_planted_effects(study, method):
    found = study.explain(TABLE[:200, ::-1], method)
    assert (found.columns, found.values.shape) == (COLUMNS, (200, 4))
    assert isinstance(found.baseline, float)
    np.testing.assert_array_equal(found.prediction, study.predict(TABLE[:200]))
    np.testing.assert_allclose(found.baseline + found.values.sum(axis=1), found.prediction)
    slope = np.polyfit(TABLE["size"][:200], found.values[:, 1], 1)[0]
    is_north = (TABLE["region"][:200] == "North").to_numpy()
    assert slope == pytest.approx(2, abs=0.2)
    assert found.values[is_north, 2].mean() - found.values[~is_north, 2].mean() == pytest.approx(
        40, abs=3
    )
    assert found.table["column"].to_list() == ["size", "region", "sold", "colour"]
    assert found.table["size"][0] == pytest.approx(np.abs(found.values[:, 1]).mean())
    assert found.headline.startswith("In 200 rows, size moves the predicted price most")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("classes", [("no", "yes"), ("a", "b", "c", "d")])
def test_every_classifier_has_a_class_axis(method, classes):
    study = study_of(banded(*classes))
    found = study.explain(TABLE[:20], method)
    assert found.values.shape == (20, 4, len(classes))
    np.testing.assert_array_equal(found.prediction, study.predict_proba(TABLE[:20]))
    np.testing.assert_allclose(
        found.baseline + found.values.sum(axis=1), found.prediction, atol=1e-12
    )
    row, column, label, contribution = found.to_frame().row(7 * 4 * len(classes) + len(classes) + 1)
    assert (row, column, label, contribution) == (7, "size", classes[1], found.values[7, 1, 1])


def test_one_row_is_about_its_predicted_class_unless_another_is_asked_for(graded):
    assert "chance that price is top" in graded.explain(NEW).headline
    assert "chance that price is low" in graded.explain(OLD).headline
    for found in graded.explain(NEW, label="low"), graded.explain(NEW).row(0, label="low"):
        expected = dict(zip(COLUMNS, found.values[0, :, 0], strict=True))
        assert dict(found.table["column", "contribution"].rows()) == expected
    with pytest.raises(gw.InputError, match="'low', 'middle' or 'top', not 'high'"):
        graded.explain(NEW, label="high")


def test_logs_add_up_and_are_shown_as_percentages_between_real_values(logged):
    found, (predicted,) = logged.explain(NEW), logged.predict(NEW)
    assert np.expm1(found.baseline + found.values.sum()) == pytest.approx(predicted)
    assert np.exp(found.baseline) * found.table["factor"].product() == pytest.approx(1 + predicted)
    assert f"price is {predicted:.0f}," in found.headline
    ax = found.plot()
    assert texts(ax)[1][1] == f"+{found.table['factor'][0] - 1:.0%}"
    assert ax.patches[-1].get_x() + ax.patches[-1].get_width() == pytest.approx(predicted)


def test_a_dict_a_file_a_frame_and_a_picked_row_agree(study, tmp_path):
    TABLE[5].write_csv(tmp_path / "one.csv")
    picked = study.explain(TABLE[:9]).row(5)
    assert picked.rows.tolist() == [5]
    for X in TABLE.row(5, named=True), tmp_path / "one.csv", TABLE[5].to_pandas():
        assert study.explain(X).table.equals(picked.table)
    assert json.loads(pickle.loads(pickle.dumps(picked)).to_json())["headline"] == picked.headline


def test_names_values_and_bars_stay_paired_and_the_rest_is_folded():
    random = np.random.default_rng(0)
    table = pl.DataFrame({f"x{n}": random.integers(1000, size=300) for n in range(20)})
    table = table.with_columns(price=pl.sum_horizontal(n * pl.col(f"x{n}") for n in range(20)))
    found = study_of(table).explain(table[0])
    changes = dict(zip(found.columns, found.values[0], strict=True))
    order = sorted(changes, key=lambda name: -abs(changes[name]))
    assert found.table.rows() == [(name, str(table[name][0]), changes[name]) for name in order]
    ax, named = found.plot(), [f"{name}: {table[name][0]}" for name in order[:11]]
    assert texts(ax)[0] == ["Baseline", *named, "9 other columns", "Prediction"]
    widths = [*map(changes.get, order[:11]), sum(map(changes.get, order[11:]))]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(widths)


@pytest.mark.parametrize("method", METHODS)
def test_parts_that_are_kept_apart_sum_to_their_column(method):
    study = study_of(one_hot=3)
    whole, apart = (study.explain(NEW, method, apart=it) for it in (False, True))
    for at, name in enumerate(COLUMNS):
        own = [part.startswith(name) for part in apart.columns]
        assert apart.values[0, own].sum() == pytest.approx(whole.values[0, at])
    values = dict(apart.table["column", "value"].rows())
    assert [values[f"sold ({it})"] for it in ("elapsed", "weekday")] == ["2023-03-01", "3"]
    assert (values["region=North"], values["region=West"]) == ("1", "0")
    assert "sold (weekday)" in texts(study.explain(apart=True).plot())[0]


def test_where_reads_any_column_of_x_and_says_which_rows_remain(study):
    X = TABLE[:100].with_row_index("id")
    found = study.explain(X, where="size > 40 AND id >= 50 AND price > 0")
    expected = X.filter(pl.col("size") > 40, pl.col("id") >= 50)["id"].to_list()
    assert found.rows.tolist() == found.to_frame()["row"].unique().sort().to_list() == expected
    np.testing.assert_array_equal(found.values, study.explain(X).values[expected])
    assert "where size > 40" in found.headline
    sample = study.explain(where="region = 'North'", rows=30)
    assert sample.data["region"].to_list() == ["North"] * 30
    np.testing.assert_array_equal(sample.prediction, study.predict(sample.data))


def test_what_was_not_read_as_it_stands_is_noted(study):
    found = study.explain(NEW | {"region": "Atlantis", "size": None})
    assert "'Atlantis'" in found.notes[0]
    assert dict(found.table["column", "value"].rows())["size"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "lime"}, "'path' or 'shap', not 'lime'"),
        ({"X": TABLE.clear()}, "no rows"),
        ({"X": TABLE.drop("size")}, "lacks 'size'"),
        ({"X": TABLE, "where": "size > 99"}, "800 rows, but none where size > 99"),
        ({"X": NEW, "where": "sise > 9"}, "Did you mean 'size'"),
        ({"label": 1}, "is a quantity"),
        ({"rows": 0}, "rows must be"),
        ({"X": np.broadcast_to(0.0, (200_000_000, 4))}, "limit is 500,000,000"),
    ],
)
def test_bad_requests_are_refused(study, arguments, message):
    with pytest.raises(gw.InputError, match=message):
        study.explain(**arguments)


def test_a_row_that_is_not_there_is_refused(study):
    with pytest.raises(gw.InputError, match="0 to 2, so not 3"):
        study.explain(TABLE[:3]).row(3)


@pytest.mark.parametrize("method", METHODS)
def test_many_rows_go_in_blocks_and_take_little_beyond_their_values(method, monkeypatch):
    table = banded("a", "b", "c").drop("sold")
    study = study_of(table, n_estimators=2, max_depth=4)
    expected, X = study.explain(table, method), pl.concat([table] * 50, rechunk=True)
    for module in asked, explain, accounts:
        monkeypatch.setattr(module, "CELLS_PER_BLOCK", 10_000)
    tracemalloc.start()
    found = study.explain(X, method)
    sizes, peak = found.table["column"], tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.9 * found.values.nbytes
    assert sizes.equals(expected.table["column"])
    np.testing.assert_array_equal(found.values[-800:], expected.values)
    np.testing.assert_array_equal(found.prediction[-800:], expected.prediction)
    assert found.row(39_999).table.equals(expected.row(799).table)


def test_the_swarm_shades_by_value_names_levels_and_marks_gaps():
    table = TABLE.with_columns(size=pl.when(pl.col("size") != 25).then("size"))
    found = study_of(table).explain(table[:300])
    ax = found.plot()
    gaps, sizes = ax.collections[:2]
    assert len(gaps.get_offsets()) == table["size"][:300].null_count() > 0
    places = np.concatenate([gaps.get_offsets()[:, 0], sizes.get_offsets()[:, 0]])
    np.testing.assert_allclose(np.sort(places), np.sort(found.values[:, 1]))
    assert np.corrcoef(sizes.get_offsets()[:, 0], sizes.get_facecolors()[:, 0])[0, 1] > 0.8
    assert texts(ax)[1][:3] == ["49", "0", "North"]


def test_labels_are_shown_as_typed():
    names = {"size": "$_$ <b>", "region": "*", "colour": "[red]"}
    table = TABLE.with_columns(pl.col("region").replace("North", "$a_$<i>")).rename(names)
    study, north = study_of(table), table.filter(table["*"] == "$a_$<i>")
    one, other = study.explain(north[0]), table.filter(table["*"] == "West")[0]
    for found in one, study.explain(table), study.difference(north[0], other):
        page = found.to_html()
        assert "$_$ &lt;b&gt;" in page
        assert "$a_$&lt;i&gt;" in page
        assert "<b>" not in page
    assert "[red]" in repr(one)


@pytest.mark.parametrize("method", METHODS)
def test_a_large_deep_tree_on_mostly_zeros_adds_up(method):
    random = np.random.default_rng(0)
    cells = random.random((24_000, 60)) * (random.random((24_000, 60)) < 0.05)
    table = pl.DataFrame(cells).with_columns(price=random.normal(size=24_000))
    study = study_of(table, n_estimators=1, min_samples_leaf=1, bootstrap=False)
    forest, found = study._case.probe.forest, study.explain(table[:20], method)
    assert forest.depth > 100
    assert len(forest.trees.nodes) > 32_767
    total = found.baseline + found.values.sum(axis=1)
    np.testing.assert_allclose(total, study.predict(table[:20]), atol=1e-9)


def test_a_model_that_learnt_nothing_says_so():
    study = study_of(min_samples_leaf=600)
    assert study.explain().headline.startswith("No column moves")
    assert study.explain(NEW).headline.count(":") == 0
    assert texts(study.explain(NEW, "shap").plot())[0] == ["Baseline", "4 columns", "Prediction"]
    assert "<svg" in study.explain().to_html()


def test_a_difference_is_shapley_values_in_real_units_over_the_columns_that_differ(logged):
    new = NEW | {"sold": date(2023, 3, 4)}
    expected = dict.fromkeys(COLUMNS, 0.0)
    for order in permutations(COLUMNS[:3]):
        row = dict(OLD)
        for name in order:
            before, row[name] = logged.predict(row)[0], new[name]
            expected[name] += (logged.predict(row)[0] - before) / 6
    found = logged.difference(new, OLD)
    assert found.values[0].tolist() == pytest.approx(list(expected.values()))
    assert (found.baseline, *found.prediction) == (*logged.predict(OLD), *logged.predict(new))
    assert found.table["column", "other", "value"].rows() == [
        ("size", "10", "45"),
        ("region", "South", "North"),
        ("sold", "2023-03-01", "2023-03-04"),
    ]
    assert f"{sum(expected.values()):.0f} more than" in found.headline
    assert texts(found.plot())[0][:2] == ["Other row", "size: 10 → 45"]


def test_a_difference_in_many_columns_adds_up_and_reverses():
    table = pl.DataFrame(np.random.default_rng(0).random((300, 25)))
    table = table.with_columns(
        price=pl.max_horizontal(pl.all()), column_3=pl.col("column_3") > 0.999
    )
    study = study_of(table)
    there, back = study.difference(table[0], table[1]), study.difference(table[1], table[0])
    assert "estimated" in there.notes[0]
    assert there.values[0, 3] == 0
    assert there.values.sum() == pytest.approx(-np.diff(study.predict(table[:2]))[0])
    np.testing.assert_allclose(there.values, -back.values, atol=1e-15)


def test_a_difference_of_classes_of_equal_rows_and_of_too_many(graded):
    found = graded.difference(NEW, OLD)
    assert "chance that price is top" in found.headline
    np.testing.assert_allclose(
        found.baseline + found.values.sum(axis=1), graded.predict_proba(NEW), atol=1e-12
    )
    same = graded.difference(NEW | {"size": None}, NEW | {"size": np.nan, "region": "north "})
    assert same.headline.endswith("for both rows.")
    assert same.table.is_empty()
    assert "<svg" in same.to_html()
    with pytest.raises(gw.InputError, match=r"other must be one row, .* not 2 rows"):
        graded.difference(NEW, TABLE[:2])
