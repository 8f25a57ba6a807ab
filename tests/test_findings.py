import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from test_oddities import clean, planted, some, study_of, visits

import glasswood as gw
from glasswood.analysis.trust.leaks.leak import Kind

NAME = "[red]<b>No. $1$"


def troubled():
    table = planted("made", 1000).with_columns(pl.col("y").clip(0, 24)).rename({"made": NAME})
    return (
        pl.concat([table, table[:400]])
        .sample(fraction=1, shuffle=True, seed=0)
        .with_row_index("key")
    )


@pytest.fixture(scope="module")
def result():
    return study_of(troubled()).findings()


def codes(result):
    return [entry.code for entry in result.entries]


def test_findings_are_ranked_by_cost(result):
    assert set(codes(result)) == {"duplicate-rows", "capped-target", "placeholder", "id-column"}
    assert (codes(result)[0], codes(result)[-1]) == ("duplicate-rows", "id-column")
    assert result.table["cost"].drop_nulls().is_sorted(descending=True)
    assert result.table["column"][0] is None
    assert result.headline.startswith("The worst of 4 findings: 400 rows")
    assert result.headline.endswith("too many to be chance.")


def test_every_form_shows_names_as_typed(result):
    assert f"placeholder: {NAME} (cost not measured)" in repr(result)
    assert "<b>" not in result.to_html()
    assert "&lt;b&gt;No. $1$ is 1000" in result.to_html()
    assert json.loads(result.to_json())["table"] == result.table.to_dicts()
    ax = result.plot()
    assert f"placeholder: {NAME}" in [it.get_text() for it in ax.get_yticklabels()]
    assert "not measured" in [it.get_text() for it in ax.texts]


def test_a_full_stop_in_a_name_does_not_end_the_headline():
    headline = study_of(planted("made", 1000).rename({"made": NAME})).findings().headline
    assert headline.startswith(f"One finding: {NAME} is 1000")
    assert headline.endswith("a code for unknown.")


def test_a_clean_table_keeps_its_columns(result):
    empty = study_of(clean()).findings()
    assert empty.table.is_empty()
    assert empty.table.schema == result.table.schema
    assert repr(empty) == empty.headline == "Nothing was found wrong with the data or the test."
    assert empty.headline in empty.to_html()
    assert not empty.plot().patches


def test_a_harmless_point_raises_no_alarm():
    result = study_of(clean().with_row_index("key")).findings()
    assert result.headline == "Nothing was found that affects the score, only 1 small point."


def test_a_finding_has_a_row_for_each_of_its_columns():
    table = study_of(planted("x", -999, table=planted("made", -999))).findings().table
    assert table.select("rank", "column").rows() == [(1, "x"), (1, "made")]


def test_one_cause_has_one_code():
    assert codes(study_of(visits(6).sort("person")).findings()) == ["shared-entities"]
    closed = planted("made", 0, table=planted("y", 0)).with_columns(open=~some(0.1))
    assert codes(study_of(closed).findings()) == ["structural-zeros"]
    numbered = clean().with_row_index("key")
    assert codes(study_of(numbered[:1500], validation=numbered[1500:]).findings()) == ["id-column"]


def test_a_trend_is_not_also_an_id_a_drift_and_a_changed_world():
    table = clean().with_row_index("step").with_columns(y=pl.col("y") + pl.col("step") / 10)
    result = study_of(table[:1600], validation=table[1600:]).findings()
    assert codes(result) == ["extrapolation"]
    assert "changed-world" in result.notes[-1]


def test_a_leak_leads_with_its_evidence():
    result = study_of(clean().with_columns(later=pl.col("y") * 3)).findings()
    assert result.table.select("code", "column").rows() == [("leak-disguise", "later")]
    assert result.headline.startswith("One finding: Is later known before the outcome? ")


def test_many_alike_findings_become_one():
    ids = {name: np.random.default_rng(ord(name)).permutation(2000) for name in "abcde"}
    result = study_of(clean().with_columns(**ids)).findings()
    assert codes(result) == ["id-column"]
    assert result.table["column"].to_list() == list(ids)


@pytest.mark.parametrize("has_training", [False, True])
@pytest.mark.parametrize(
    "model", [RandomForestRegressor(10, random_state=0), make_pipeline(StandardScaler(), Ridge())]
)
def test_other_models(model, has_training):
    table = troubled().drop("town").to_pandas()
    X, y = table.drop(columns="y"), table["y"]
    train = X[:1600], y[:1600]
    study = gw.Study.from_model(
        model.fit(*train), X[1600:], y[1600:], train=train if has_training else None
    )
    result = study.findings()
    assert {"duplicate-rows", "capped-target", "placeholder", "id-column"} <= set(codes(result))
    assert any("train=" in note for note in result.notes) != has_training


@pytest.mark.parametrize("n_rows", [10, 80])
@pytest.mark.parametrize("options", [{}, {"one_hot": 99, "fill_median": True}, {"time": "day"}])
def test_awkward_columns(n_rows, options):
    steps = np.arange(n_rows)
    table = pl.DataFrame(
        {
            "empty": [None] * n_rows,
            "constant": 1,
            "ends": np.array([-np.inf, -1e308, 0, 1, 2, 3, 4, 1e308, np.inf, np.nan])[steps % 10],
            "huge": 2**62 + steps,
            "name": [f"n{it}" for it in steps],
            "day": np.datetime64("2024-01-01") + steps,
            "y": 1e-9 * steps * (steps % 3 > 0),
        }
    )
    assert "<div" in study_of(table, **options).findings().to_html()


def test_the_command_and_its_advice(glasswood):
    planted("made", -999).write_csv("t.csv")
    status, output, _ = glasswood("findings t.csv --target y --trees 10")
    assert status == 0
    assert max(map(len, output.splitlines())) <= 80
    advice = re.search(r"\((--placeholder\s+\S+)\)", output)[1]
    assert "Nothing was found" in glasswood(f"findings t.csv --target y --trees 10 {advice}")[1]


def test_the_page_lists_every_code():
    root = Path(__file__).parents[1]
    source = "".join(it.read_text("utf-8") for it in root.glob("src/**/trust/**/*.py"))
    in_use = set(re.findall(r'Finding\(\s*"([a-z-]+)"', source))
    in_use |= {kind.code for kind in Kind}
    page = (root / "docs/findings.md").read_text("utf-8").partition("## Codes")[2]
    assert in_use == set(re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE))
