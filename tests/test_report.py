"""What the report says, and what it leaves out."""

import html
import re
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from tables import sales

import glasswood as gw
from glasswood.analysis import sketches
from glasswood.analysis.examples import examples
from glasswood.report.exhibits import Exhibit, for_readers

ALWAYS = ["verdict", "testing", "importance"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study_of(frame, target="price", **options):
    return gw.Study(frame, target, n_estimators=15, **options)


def page_of(study, **options):
    return study.report(**options).read_text("utf-8")


def sections(page):
    found = re.findall(r'<section id="(\w+)"', page)
    assert found == re.findall(r'<a href="#(\w+)"', page)
    return found


def test_every_section_comes_in_order_and_the_code_shown_makes_the_same_page():
    sales(800).with_row_index("receipt").write_csv("sales.csv")
    page = page_of(study_of(Path("sales.csv"), time="sold", seed=3), levers=["region"])
    assert sections(page) == [
        *("verdict", "questions", "testing", "importance", "drivers", "levers", "failures"),
        *("predictions", "drift", "appendix"),
    ]
    assert len(re.findall(r'class="headline">.*</p>\s*<figure', page)) == page.count("<svg") > 12
    assert not re.search(r" \.table|[a-z]\(\)", re.sub(r"(?s)<style.*?</style>", "", page))

    Path("report.html").unlink()
    exec(html.unescape(re.search(r"(?s)<code>(.*)</code>", page)[1]), {"gw": gw})
    assert Path("report.html").read_text("utf-8") == page


def noise(frame):
    return frame.with_columns(price=np.random.default_rng(1).normal(size=len(frame)))


def closed_on_red(frame):
    return frame.with_columns(price=pl.col("price") * (pl.col("colour") != "red"))


@pytest.mark.parametrize(
    ("change", "rely", "reason"),
    [
        (lambda it: it, "yes", "more than chance"),
        (lambda it: it.with_columns(tax=pl.col("price") / 5), "no", "tax may give the answer away"),
        (closed_on_red, "no", "colour alone shows that price is zero"),
        (noise, "no", "no better than"),
        (lambda it: it.head(60), "no", "only 60 rows"),
    ],
)
def test_the_verdict(change, rely, reason):
    verdict = study_of(change(sales()), baseline="region").contents.verdict
    assert verdict.rely == rely
    assert reason in " ".join(verdict.reasons)


def test_the_verdicts_figures_are_those_of_the_held_out_rows():
    training, held_out = sales()[:1000], sales()[1000:]
    study = study_of(training, validation=held_out, baseline="region")
    means = dict(training.group_by("region").agg(pl.col("price").mean()).rows())
    ours, theirs = (
        np.abs(held_out["price"].to_numpy() - it).mean()
        for it in (study.predict(held_out), [means[it] for it in held_out["region"]])
    )
    shown = [float(it.rstrip("%")) for it in study.contents.verdict.figures.values()]
    assert shown == pytest.approx([ours, theirs, 100 * (1 - ours / theirs)], rel=0.02)


def test_the_rows_explained_are_what_their_titles_say():
    held_out = sales()[1000:].with_row_index()
    held_out = held_out.with_columns(pl.col("price") + 500 * (pl.col("index") == 7)).drop("index")
    study = study_of(sales()[:1000], validation=held_out)
    found, predicted = examples(study._case), study.predict(held_out)
    typical, highest, worst = (it.ends["Prediction"] for it in found.values())
    assert (highest, worst) == pytest.approx((predicted.max(), predicted[7]))
    assert 0.4 < (predicted < typical).mean() < 0.6
    assert found["The worst miss"].headline.endswith(f"was {held_out['price'][7]:.0f}.")


def test_drivers_share_a_scale(monkeypatch):
    drawn = {}
    monkeypatch.setattr(Exhibit, "to_html", lambda it: str(drawn.setdefault(it.heading, it).notes))
    frame = sales().with_columns(region=(pl.col("region") == "North") * 2 + pl.col("size") % 2 / 9)
    study_of(frame).report()
    assert drawn["size"].plot().get_ylim() == drawn["region"].plot().get_ylim()


def test_without_rows_nothing_singles_one_out():
    number = pl.int_range(pl.len())
    frame = sales(600).with_columns(
        buyer=pl.format("secret{}", number),
        region=pl.when(number % 100 == 0).then(pl.format("secret{}", number)).otherwise("region"),
        income=pl.when(number == 5).then(987654321).otherwise(number % 37),
    )
    study = study_of(frame, time="sold")
    whole, private = page_of(study), page_of(study, rows=False)
    for telltale in "secret", "987654321", "The real price":
        assert telltale in whole
        assert telltale not in private
    assert "<h3>size</h3>" in private


def test_a_large_tables_quick_intervals_cover_as_the_real_ones_do(monkeypatch):
    monkeypatch.setattr(sketches, "MANY_ROWS", 0)
    monkeypatch.setattr(sketches, "ROWS_DOUBTED", 500)
    study = gw.Study(sales(4000), "price", time="sold", n_estimators=50)
    page = page_of(study)
    covered = re.search(r"On a sample of the latest .* hold the real price (\d+)%", page)[1]
    assert int(covered) / 100 == pytest.approx(study.coverage().table["covered"][0], abs=0.04)
    assert "The table is large" in page


def moments(n_rows):
    return pl.Series([datetime(2024, 1, 1) + timedelta(minutes=it) for it in range(n_rows)])


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (sales(10), {}),
        (sales(12), {"time": "sold"}),
        (sales(200).select("size", "price"), {"log_target": True}),
        (
            sales(200).with_columns(
                sold=pl.lit(date(2024, 1, 1)) + pl.duration(days=pl.col("size") % 2)
            ),
            {"time": "sold"},
        ),
        (sales(200).with_columns(sold=moments(200)), {"time": "sold", "history": True}),
        (sales(200).with_columns(shop=pl.col("size") % 3), {"group": "shop"}),
        (sales(300).with_columns(price=pl.format("c{}", pl.col("size") % 26)), {}),
        (sales(300).with_columns(price=pl.col("price") > 160), {"bootstrap": False}),
    ],
)
def test_awkward_tables_get_the_sections_that_apply(frame, options):
    found = sections(page_of(study_of(frame, **options)))
    assert [it for it in found if it in ALWAYS] == ALWAYS
    assert "levers" not in found
    assert ("drift" in found) == bool({"time", "group"} & set(options))


@pytest.mark.parametrize("model", [Ridge(), RandomForestClassifier(10, random_state=0)])
def test_a_model_fitted_elsewhere_has_no_baseline_and_says_so(model):
    X = np.random.default_rng(0).normal(size=(600, 3))
    y = X[:, 0] + X[:, 1] / 2 + np.random.default_rng(1).normal(size=600) / 2
    y = y if isinstance(model, Ridge) else y > 0
    study = gw.Study.from_model(model.fit(X[:300], y[:300]), X[300:], y[300:])
    page = page_of(study, command="make <report>")
    assert {"drivers", "predictions"} <= set(sections(page))
    assert "no baseline to compare" in page
    assert "make &lt;report&gt;" in page


def test_only_remarks_for_python_are_left_out():
    notes = ["It rose by 0.5. See .rows.", "In .table, each has its own.", "Sold at a.table."]
    assert for_readers(notes) == ("It rose by 0.5.", "Sold at a.table.")
