"""Columns derived with SQL."""

import math
from dataclasses import replace
from datetime import date

import polars as pl
import pytest
from schemas import cleaned, cleaned_by, fit
from tables import sales

import glasswood as gw
from glasswood.data.encoding.sql import MOST_OPERATORS

TABLE = {
    "sold": [date(2010, 5, 1), date(2012, 1, 1)],
    "made": [2004, 1000],
    "model": ["D6-X", "(select it's"],
}


def test_derived_columns_see_placeholders_dropped_columns_and_each_other():
    derive = {
        "age": "EXTRACT(year FROM sold) - made",
        "old": "age > 5",
        "series": "SPLIT_PART(model, '-', 1)",
        "quoted": "model = '(select it''s'",
    }
    options = {"derive": derive, "placeholders": {"made": 1000}, "drop": ["sold", "model", "age"]}
    assert cleaned(TABLE, **options, fill={"old": "false"}) == {
        "made": [2004, None],
        "old": [True, False],
        "series": ["D6", "(select it's"],
        "quoted": [False, True],
    }
    assert list(fit({**TABLE, "id": [1, 2]}, derive=derive, drop=["id", "sold"]).formats) == [
        *TABLE
    ]


@pytest.mark.parametrize("later", [pl.Int8, pl.UInt8, pl.Int64, pl.Float32, pl.String])
@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("a * b", 700),
        ("b - a", -93),
        ("a / b", 100 / 7),
        ("a // b", 14),
        ("a % b", 2),
        ("-a", -100),
        ("POWER(a, 12)", 10**24),
        ("SQRT(a) + LN(b)", 10 + math.log(7)),
        ("ROUND(a / b, 1) + ABS(b) + FLOOR(a) + GREATEST(a, b)", 221.3),
        ("CASE WHEN a IN (1, 100) AND b BETWEEN 1 AND 9 THEN a ELSE 0.5 END", 100),
        ("COALESCE(NULLIF(a, 100), b)", 7),
        ("a || 'x' || SUBSTR('abcdefgh', b, 1)", "100xg"),
    ],
)
def test_the_type_of_the_numbers_changes_nothing(sql, expected, later):
    training = pl.DataFrame({"a": [100], "b": [7]}).cast(pl.Int8)
    schema = fit(training, derive={"c": sql})
    assert cleaned_by(schema, training.cast(later))["c"][0] == pytest.approx(expected)
    assert cleaned_by(schema, training.with_columns(a=None, b=None))["c"][0] in (None, 0.5)


def test_a_fraction_in_one_row_does_not_change_the_others():
    derive = {"text": "a || 'x'", "twice": "2 * a"}
    found = cleaned({"a": [1, 2]}, {"a": [1.0, 2.25, math.nan]}, derive=derive)
    assert (found["text"], found["twice"]) == (["1x", "2.25x", None], [2, 4.5, None])
    assert cleaned({"a": [1.0, 2.5]}, {"a": [1]}, derive=derive)["text"] == ["1.0x"]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("made - AVG(made)", "that row alone"),
        ("MAX(made)", "that row alone"),
        ("made + COUNT(*)", "that row alone"),
        ("SUM(made) OVER (PARTITION BY model)", "that row alone"),
        ("LAG(made) OVER (ORDER BY sold)", "that row alone"),
        ("made + ROW_NUMBER() OVER ()", "that row alone"),
        ("made + RANDOM()", "that row alone"),
        ("UNNEST(STRING_TO_ARRAY(model, '-'))", "that row alone"),
        ("DATE(model)", "without a format"),
        ("CURRENT_DATE - sold", "from day to day"),
        ("now ( ) > sold", "from day to day"),
        ("COLUMNS('^made$')", "must name the columns"),
        ("1", "must name the columns"),
        ("price / made", "no column 'price'"),
        ("maed", "Did you mean 'made'"),
        ("later", "no column 'later'"),
        ("made +", "Correct its expression"),
        ("", "Correct its expression"),
        ("model - made", "Correct its expression"),
        ("CAST(model AS INT)", "D6-X"),
        ("model = 'open", "out of place"),
        ("made+" * (MOST_OPERATORS + 1), "for its parts"),
        (pl.col("made"), "must be SQL text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_expression_is_refused_by_name_and_cause(sql, cause):
    with pytest.raises(gw.InputError, match=f"Cannot derive column 'new': .*{cause}"):
        fit(TABLE, derive={"new": sql, "later": "made"})


@pytest.mark.parametrize(
    "sql",
    [
        "made IN (SELECT a FROM read_csv('{}'))",
        "made + ((\nselect a from read_csv('{}')))",
        "EXISTS (FROM read_csv('{}'))",
        "made IN (/**/WITH t AS (FROM read_csv('{}')) TABLE t)",
        "model = E'\\'' OR made IN (SELECT a FROM read_csv('{}')) OR model = E'\\''",
        "`'` IN (SELECT a FROM read_csv('{}')) OR `'`",
    ],
)
def test_a_subquery_in_a_saved_model_never_reaches_polars(sql, tmp_path, monkeypatch):
    (step,) = fit(TABLE, derive={"new": "made"}).recipe.derived.values()
    monkeypatch.setattr(pl, "sql_expr", lambda sql: pytest.fail("It was parsed."))
    with pytest.raises(gw.InputError, match=r"subquery|out of place"):
        replace(step, sql=sql.format(tmp_path / "a.csv")).compute(pl.DataFrame(TABLE).to_dict())


def test_the_longest_expression_runs():
    n_terms = MOST_OPERATORS + 1
    assert cleaned({"a": [1]}, derive={"b": "+".join("a" * n_terms)})["b"] == [n_terms]


@pytest.mark.parametrize("drop", [[], ["region"]])
def test_any_spelling_of_a_level_derives_the_same_value(drop):
    table = {"region": ["North", "North", "NORTH ", "South"]}
    later = {"region": ["NORTH ", "north", "West", None]}
    found = cleaned(table, later, derive={"cold": "region = 'North'"}, drop=drop)
    assert found["cold"] == [True, True, False, None]


def test_dependence_moves_derived_columns_with_their_source():
    table = sales(400).with_columns(code=pl.col("size") % 3)
    table = table.with_columns(
        pl.when(pl.int_range(pl.len()) % 9 > 0).then(pl.col("size", "region"))
    )
    derive = {"area": "size * size", "big": "area > 900", "mixed": "size + EXTRACT(day FROM sold)"}
    options = {"one_hot": 9, "fill_median": True, "categories": "code", "drop": "sold"}
    study = gw.Study(table, "price", validation=table, n_estimators=5, derive=derive, **options)
    for name in "region", "code", "size":
        result = study.dependence(name, rows=400, points=4)
        assert result.table["value"].has_nulls() == (name != "code")
        for value, mean in result.table["value", "mean"].iter_rows():
            changed = table.with_columns(pl.lit(value, table[name].dtype).alias(name))
            assert mean == pytest.approx(study.predict(changed).mean())
    assert "'area', 'big' and 'mixed' changed too" in result.notes[0]


def test_a_derived_column_may_not_replace_a_real_one():
    with pytest.raises(gw.InputError, match="already has a column 'made'"):
        fit(TABLE, derive={"made": "made + 1"})
