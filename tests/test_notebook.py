"""A Study, its Results and their plots show themselves in Jupyter."""

import base64
import io
import re
from pathlib import Path

import nbformat
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient
from PIL import Image
from verbs import SETUP, VERBS

import glasswood as gw
from glasswood.results.result import PAGE_ROWS, Result

OTHERS = ["study", "study.simplify()", "study.importance().plot()", "study.predict(table[:2])"]


@pytest.fixture(scope="module")
def shown():
    """What each cell of an executed notebook displays."""
    sources = [SETUP, *VERBS, *OTHERS, "import sys; 'matplotlib.pyplot' in sys.modules"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, resources={"metadata": {"path": Path(__file__).parent}}).execute()
    return {cell.source: cell.outputs[-1].data for cell in notebook.cells[1:]}


@pytest.fixture(scope="module")
def names():
    exec(SETUP, found := {})
    return found


@pytest.mark.parametrize("verb", VERBS)
def test_a_result_shows_itself_and_its_plot_takes_and_returns_axes(shown, names, verb):
    result, html = eval(verb, names), shown[verb]["text/html"]
    assert isinstance(result, Result)
    assert html.count('class="headline"') == 1
    assert html.count("<svg") == result.has_chart
    figure = Figure()
    ax, other = figure.subplots(2)
    assert result.plot(ax) is ax
    assert ax.has_data() or ax.texts or ax.child_axes
    assert not other.has_data()


def test_the_notebook_calls_every_verb_that_returns_a_result():
    answers = {
        name: getattr(member, "__annotations__", {}).get("return")
        for name in dir(gw.Study)
        if not name.startswith("_") and (member := getattr(gw.Study, name))
    }
    verbs = {
        name for name, it in answers.items() if isinstance(it, type) and issubclass(it, Result)
    }
    assert len(verbs) > 20
    assert verbs <= set(re.findall(r"\.(\w+)\(", " ".join(VERBS)))


def test_a_study_shows_what_it_fitted(shown):
    for source in "study", "study.simplify()":
        assert "A random forest of 10 trees learned price" in shown[source]["text/html"]


def test_returned_axes_show_their_figure_without_pyplot(shown):
    image = Image.open(
        io.BytesIO(base64.b64decode(shown["study.importance().plot()"]["image/png"]))
    )
    assert (0, 114, 178, 255) in {colour for _, colour in image.getcolors(10_000)}
    assert list(shown.values())[-1]["text/plain"] == "False"


def test_a_long_table_is_capped_and_says_so(names):
    result = names["study"].dependence("size", "area")
    html = result.to_html()
    assert html.count("<tr>") == 1 + PAGE_ROWS
    assert f"The first {PAGE_ROWS} of {len(result.shown):,} rows." in html
