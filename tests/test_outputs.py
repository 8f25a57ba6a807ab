"""Results in every form, and the report."""

import json
from datetime import datetime, timedelta
from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from tables import sales

import glasswood as gw

HOSTILE = "<b>$_$ [red]\x1b[2J 価"
SHOWN = "<b>$_$ [red]\\x1b[2J 価"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))


@pytest.fixture(scope="module")
def study():
    table = sales(500).with_columns(pl.col("region").replace("North", HOSTILE))
    return gw.Study(table.rename({"size": HOSTILE}), "price", time="sold", n_estimators=20)


def classified():
    table = sales(300).with_columns(pl.col("region").replace("North", HOSTILE))
    return gw.Study(table, "region", n_estimators=5)


QUESTIONS = {
    "score": lambda study: study.score(),
    "importance": lambda study: study.importance(),
    "numbers": lambda study: study.dependence(HOSTILE),
    "levels": lambda study: study.dependence("region"),
    "dates": lambda study: study.dependence("sold"),
    "splits": lambda study: study.splits(),
    "backtest": lambda study: study.backtest(2),
    "random splits": lambda _: classified().splits(),
    "folds": lambda _: classified().backtest(2),
    "confusion": lambda _: classified().score().confusion,
    "trials": lambda _: gw.Study(
        sales(), "price", time="sold", recency=True, n_estimators=3
    ).trials(),
}


@pytest.fixture(params=QUESTIONS)
def result(request, study):
    return QUESTIONS[request.param](study)


def test_a_result_shows_itself_in_every_form(result):
    answer = json.loads(result.to_json())
    assert answer["headline"] == result.headline
    assert len(answer["table"]) == len(result.table)
    assert result.shown.columns[-1] in str(result)
    assert "\x1b" not in str(result)
    assert Page(result._repr_html_()).tags.count("svg") == 1
    ax = Figure().add_subplot()
    assert result.plot(ax) is ax
    assert ax.has_data()


def test_bars_are_paired_with_their_names_best_on_top(study):
    result = study.importance()
    ax = result.plot()
    assert [bar.get_width() for bar in ax.patches] == result.table["importance"].to_list()
    assert [text.get_text() for text in ax.get_yticklabels()] == [
        SHOWN,
        *result.table["column"][1:],
    ]
    assert ax.yaxis_inverted()


def test_a_placeholder_and_infinities_do_not_eat_the_axis():
    random = np.random.default_rng(0)
    years = random.choice([*range(1980, 2010), 1000, 1000, 1000, np.inf, np.nan], 900)
    study = gw.Study(pl.DataFrame({"made": years, "y": random.random(900)}), "y", n_estimators=5)
    ax = study.dependence("made").plot()
    assert {"1000", "1990", "(missing)"} <= {text.get_text() for text in ax.get_xticklabels()}
    assert np.ptp(ax.get_xlim()) < 60


@pytest.mark.parametrize(
    "values",
    [
        [datetime(2024, 1, 1), datetime.max],
        [-np.finfo(float).max, 0.0, np.finfo(float).max],
        [timedelta(1), timedelta(2), None],
        [Decimal("1.5"), Decimal("2.5")],
        [True, False, None],
        [7, None],
    ],
)
@pytest.mark.parametrize("labels", [None, ["a", "b", "c"]])
def test_any_kind_of_driver_can_be_drawn(values, labels):
    picks = np.arange(60) % len(values)
    target = picks * 1e-170 + np.arange(60) * 1e-173 if labels is None else np.array(labels)[picks]
    study = gw.Study(
        pl.DataFrame({"x": pl.Series(values)[picks], "y": target}), "y", n_estimators=5
    )
    assert Page(study.score().to_html() + study.dependence("x").to_html()).tags.count("svg") == 2


def test_the_report_is_offline_and_keeps_users_text_as_text(study, tmp_path):
    html = study.report(tmp_path / "report.html").read_text(encoding="utf-8")
    page = Page(html)
    assert page.tags.count("svg") >= 10
    assert not {"b", "script", "link", "img"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)
    assert "://" not in html
    assert {("text", SHOWN), ("td", SHOWN), ("h3", SHOWN)} <= set(page.texts)
    assert SHOWN in str(study.importance())


def test_a_failed_write_leaves_the_old_report(study, tmp_path, monkeypatch):
    def fill_the_disk(path, text, encoding):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(gw.InputError, match="No space left"):
        study.report(tmp_path / "report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
