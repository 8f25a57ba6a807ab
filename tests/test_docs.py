import re
import runpy
import shlex
import sys
from pathlib import Path

import polars as pl
import pytest
from tables import sales

from glasswood.cli.main import main

ROOT = Path(__file__).parents[1]
MANUAL = [f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))]
PAGES = {name: (ROOT / name).read_text("utf-8") for name in ["README.md", "CHANGELOG.md", *MANUAL]}
TOOL = runpy.run_path(str(ROOT / "tools/refresh_docs.py"))
REFRESH = "Run tools/refresh_docs.py, and check the text around what changes."

NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
TABLE = re.compile(r"\w+\.(?:csv|xlsx|parquet)")
TABLES = {
    "sales.csv": sales(300),
    "new.csv": sales(20).drop("price").with_row_index("order"),
    "regions.csv": pl.DataFrame({"region": ["North", "South", "West"], "wage": [31, 24, 26]}),
}


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL))


def commands(page):
    """Those that read a model, or tables, which are all at hand."""
    for line in blocks(page, "sh").replace("\\\n", "").splitlines():
        tables = set(TABLE.findall(re.sub(r"(-o|>) \S+", "", line)))
        if line.startswith("glasswood ") and tables and tables <= TABLES.keys():
            yield shlex.split(line, comments=True)


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def links(page):
    found = re.findall(r'(?:\]\(|src=")([^)"\s]+)', prose(PAGES[page]))
    return [link for link in found if "://" not in link]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path.read_text("utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in TABLES.items():
        table.write_csv(name)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") and page != "docs/tutorial.md"]
)
def test_the_python_examples_run(page, folder, capsys):
    exec(blocks(page, "python"), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))])
def test_the_commands_run(page, folder, monkeypatch):
    for command in commands(page):
        monkeypatch.setattr(sys, "argv", command)
        with pytest.raises(SystemExit) as leaving:
            main()
        assert leaving.value.code == 0, command


def test_the_tutorial_shows_what_it_prints():
    """The same words, and figures that differ no more than other versions of libraries might."""
    shown, printed = PAGES["docs/tutorial.md"], TOOL["tutorial"]()

    def words(text):
        return re.findall(r"[A-Za-z]+", text)

    def figures(text):
        return [float(figure.replace(",", "")) for figure in NUMBER.findall(text)]

    assert words(shown) == words(printed), REFRESH
    assert figures(shown) == pytest.approx(figures(printed), rel=0.05, abs=0.1), REFRESH


def test_the_api_reference_is_up_to_date():
    assert PAGES["docs/api.md"] == TOOL["api_reference"](), REFRESH


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        path = (ROOT / page).parent / name if name else ROOT / page
        assert path.exists(), link
        assert not anchor or anchor in anchors(path), link


def test_the_readme_lists_every_page():
    assert set(MANUAL) <= set(links("README.md"))
