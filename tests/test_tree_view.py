"""A tree's rules are read here as a person would read them, and applied to the rows."""

import calendar
import json
import operator
import re
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeRegressor
from tables import sales, tree_for

import glasswood as gw

SIGNS = {"≤": operator.le, ">": operator.gt, "<": operator.lt, "≥": operator.ge}
FIELDS = {
    r"is on a (\w+day)(?: (?:to|or) (\w+))?": lambda it: it.weekday(),
    r"is in ([A-Z]\w+)(?: (?:to|or) (\w+))?": lambda it: it.month,
    r"is in week (\d+)(?: (?:to|or) (\d+))? of the year": lambda it: it.isocalendar().week,
    r"is on day (\d+)(?: (?:to|or) (\d+))? of the month": lambda it: it.day,
    r"is on day (\d+)(?: (?:to|or) (\d+))? of the year": lambda it: it.timetuple().tm_yday,
}
NUMBERS = {
    name: at for names in (calendar.day_name, calendar.month_name) for at, name in enumerate(names)
}


def read_like(value, text):
    if isinstance(value, timedelta):
        return pd.Timedelta(text.replace(",", ""))
    return type(value).fromisoformat(text) if isinstance(value, date | time) else type(value)(text)


def holds(words, value):
    if words in ("is missing", "is not missing"):
        return (value is None) == (words == "is missing")
    if value is None:
        return words.endswith(", or missing")
    words = re.sub(", n?or missing$", "", words)
    if words[0] in SIGNS:
        return SIGNS[words[0]](value, read_like(value, words[2:]))
    if found := re.fullmatch("is (before|on or after|at or after) (.*)", words):
        return (value < read_like(value, found[2])) == (found[1] == "before")
    if found := re.fullmatch("has a time of day (before|from) (.*)", words):
        return (value.time() < time.fromisoformat(found[2])) == (found[1] == "before")
    if found := re.fullmatch(r"is (not )?on the (first|last) day of a (\w+)", words):
        end = "start" if found[2] == "first" else "end"
        return getattr(pd.Timestamp(value), f"is_{found[3]}_{end}") != bool(found[1])
    for pattern, field in FIELDS.items():
        if found := re.fullmatch(pattern, words):
            low, high = (int(NUMBERS.get(it, it)) for it in (found[1], found[2] or found[1]))
            return low <= field(value) <= high
    found = re.fullmatch("is (not )?(.*)", words)
    return (str(value).lower() in re.split(", | or ", found[2].lower())) != bool(found[1])


def rows_by_rule(tree, frame):
    reached, columns = {}, frame.to_dict(as_series=False)
    for node in tree.table.iter_rows(named=True):
        if node["parent"] is None:
            reached[0] = list(range(len(frame)))
            continue
        values, words = columns[node["column"]], node["rule"].removeprefix(f"{node['column']} ")
        reached[node["node"]] = [at for at in reached[node["parent"]] if holds(words, values[at])]
    return list(reached.values())


def mixed(seed, n=500):
    """Every kind of column, each with gaps and an effect on y."""
    random = np.random.default_rng(seed)
    minutes, picks = random.integers(800 * 1440, size=n), random.integers(9, size=(7, n))
    frame = pl.DataFrame(
        {
            "*": random.normal(size=n) * 1e-3 + 5,
            "count": picks[0] - 4,
            "flag": picks[1] > 4,
            "shop": [f"s{pick}" for pick in random.integers(25, size=n)],
            "grade": pl.Series(np.array([*"edcbafghi"])[picks[2]], dtype=pl.Enum([*"edcbafghi"])),
            "day": [date(2023, 1, 1) + timedelta(int(it)) for it in random.integers(800, size=n)],
            "at": [datetime(2023, 1, 1) + timedelta(minutes=int(it)) for it in minutes],
            "wait": [timedelta(hours=7 * int(pick)) for pick in picks[3]],
            "opens": [time(int(pick), 30) for pick in picks[4]],
            "id": 2**60 + picks[5],
        }
    )
    frame = pl.DataFrame([it.scatter(np.flatnonzero(random.random(n) < 0.1), None) for it in frame])
    ranks = np.array([it.rank("dense").fill_null(0).to_numpy() for it in frame], float)
    y = (ranks / ranks.max(axis=1, keepdims=True)).sum(axis=0) + ranks[3] % 2
    return frame.with_columns(y=y + frame["day"].dt.is_leap_year().fill_null(False).to_numpy())


def study_of(frame, target, **options):
    """Every row trains."""
    settings = {"n_estimators": 3, "min_samples_leaf": 2} | options
    return gw.Study(frame, target, validation=frame[:30], **settings)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [{}, {"one_hot": 30}, {"fill_median": True}, {"log_target": True, "categories": ["count"]}],
)
def test_the_figures_are_what_the_rules_give(seed, options):
    frame = mixed(seed)
    study, y = study_of(frame, "y", seed=seed, max_features=3, **options), frame["y"].to_numpy()
    there, back = (np.log1p, np.expm1) if "log_target" in options else (np.array, np.array)
    for tree in study.tree(5), study.tree(7, member=0), study.tree(7, member=2):
        reached = rows_by_rule(tree, frame)
        assert tree.table["rows"].to_list() == list(map(len, reached))
        met, table = [there(y[rows]) for rows in reached if rows], tree.table.drop_nulls("value")
        np.testing.assert_allclose(table["value"], [back(part.mean()) for part in met])
        np.testing.assert_allclose(table["impurity"], [part.var() for part in met])


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_an_estimators_leaves_are_those_of_the_rules_on_new_rows_too(criterion):
    old, new = (
        mixed(seed, n).with_columns(pl.format("c{}", pl.col("y").cast(int) % 3).alias("y"))
        for seed, n in [(0, 500), (1, 40)]
    )
    model = gw.DecisionTreeClassifier(criterion=criterion, max_depth=5).fit(old.drop("y"), old["y"])
    for frame in old, new:
        tree = gw.show_tree(model, frame.drop("y"), frame["y"], depth=5)
        leaves = model.apply(frame.drop("y")).ravel()
        for node, rows in zip(tree.table.to_dicts(), rows_by_rule(tree, frame), strict=True):
            counts = {name: int((frame["y"].gather(rows) == name).sum()) for name in model.classes_}
            assert node["counts"] == counts
            if rows and node["is_leaf"]:
                assert rows == np.flatnonzero(leaves == leaves[rows[0]]).tolist()
                shares = np.array([count / len(rows) for count in counts.values() if count])
                gini, entropy = 1 - shares @ shares, -shares @ np.log2(shares)
                assert node["impurity"] == pytest.approx(gini if criterion == "gini" else entropy)
    assert "no rows" in tree.to_html()


def test_a_member_of_a_forest_is_the_same_by_number_and_alone():
    frame = mixed(0)
    X, y = frame.drop("y"), frame["y"] > 6
    model = gw.ExtraTreesClassifier(3, random_state=0).fit(X, y)
    tree = gw.show_tree(model, X, y, 6, member=2)
    assert tree.table.equals(gw.show_tree(model.estimators_[2], X, y, 6).table)
    assert tree.table["rows"].to_list() == list(map(len, rows_by_rule(tree, frame)))


def test_an_array_gives_scikit_learns_tree():
    X = np.random.default_rng(0).normal(size=(500, 3))
    y = X[:, 0] + X[:, 1] ** 2
    theirs = DecisionTreeRegressor(max_depth=2).fit(X, y).tree_
    model = gw.DecisionTreeRegressor().fit(X, y)
    tree = gw.show_tree(model, X, y, depth=2, names=["a", "b", "c"])
    assert tree.table["rows"].to_list() == theirs.n_node_samples.tolist()
    np.testing.assert_allclose(tree.table["impurity"], theirs.impurity, atol=1e-12)
    assert tree.table["column"][1] == "abc"[theirs.feature[0]]
    assert "The tree goes on below depth 2." in tree.notes


DAYS = [date(2024, 1, 1) + timedelta(at) for at in range(200)]


@pytest.mark.parametrize(
    ("values", "is_high", "rules"),
    [
        (DAYS, lambda it: it.month > 2, {"x is before 2024-03-01", "x is on or after 2024-03-01"}),
        (
            DAYS,
            lambda it: it.weekday() > 4,
            {"x is on a Monday to Friday", "x is on a Saturday or Sunday"},
        ),
        ([*"abcdef"] * 40, lambda it: it in "be", {"x is b or e", "x is not b or e"}),
        (
            ["a, or b", "missing"] * 20,
            lambda it: it == "missing",
            {"x is 'a, or b'", "x is 'missing'"},
        ),
        ([1.0, 2.0, None] * 20, lambda it: it is None, {"x is missing", "x is not missing"}),
        ([1, 5, None] * 20, lambda it: it != 5, {"x ≤ 3, or missing", "x > 3"}),
        ([1.0, 1 + 2**-52] * 20, lambda it: it > 1, {"x ≤ 1", "x > 1"}),
        ([-np.inf, 0, 1] * 20, lambda it: it < 0, {"x ≤ -inf", "x > -inf"}),
    ],
)
def test_rules_read_plainly(values, is_high, rules):
    frame = pl.DataFrame({"x": values, "y": list(map(is_high, values))}, strict=False)
    assert set(study_of(frame, "y").tree(1).table["rule"][1:]) == rules


def test_a_small_tree_does_without_long_lists_of_levels():
    frame = sales(600).with_columns(code=pl.format("c{}", pl.col("price").cast(int) // 3))
    study = study_of(frame, "price")
    assert "code" not in study.tree().table["column"]
    assert "does without 'code'" in study.tree().notes[1]
    tree = study.tree(1, most_levels=100)
    assert tree.table["rows"].to_list() == list(map(len, rows_by_rule(tree, frame)))
    assert " more" in repr(tree)
    assert " more" not in tree.rules


@pytest.mark.parametrize("target", ["price", "region"])
def test_it_is_drawn_and_written_with_names_as_typed(target):
    tree = study_of(sales(300).rename({"size": "$_$<b>"}), target).tree(3, min_rows=20)
    assert tree.table["rows"].min() >= 20
    assert len(tree.rules.splitlines()) == tree.table["is_leaf"].sum()
    assert len(json.loads(tree.to_json())["table"]) == len(tree.table)
    assert "$_$<b>" in repr(tree)
    assert "$_$&lt;b&gt;" in tree.to_html()
    ax = Figure().add_subplot()
    assert tree.plot(ax) is ax
    assert {f"{rows} rows" for rows in tree.table["rows"]} <= {it.get_text() for it in ax.texts}


def test_a_tree_of_one_leaf():
    tree = study_of(sales(100), "price").tree(min_rows=80)
    assert "no split" in tree.headline
    assert tree.rules.startswith("Always: mean price")
    assert "100 rows" in tree.to_html()


def test_bad_input_is_refused_by_name():
    study, X, y = study_of(sales(100), "price"), np.eye(4), np.array([0, 0, 1, 1])
    model = tree_for("gini").fit(X, y)
    for call, message in [
        (lambda: study.tree(0), "depth must be"),
        (lambda: study.tree(13), "at most 12"),
        (lambda: study.tree(member=3), "from 0 to 2"),
        (lambda: study.tree(member=0, min_rows=5), "already grown"),
        (lambda: gw.show_tree(DecisionTreeRegressor().fit(X, y), X, y), "of Glasswood's"),
        (lambda: gw.show_tree(model, X, y[:3]), "each of 4 rows"),
        (lambda: gw.show_tree(model, X, y + 1), "y holds 2"),
        (lambda: gw.show_tree(model, X, y, names=[*"aabc"]), "4 different names"),
    ]:
        with pytest.raises(gw.InputError, match=message):
            call()
