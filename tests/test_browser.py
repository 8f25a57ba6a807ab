"""The report, and Results as a notebook holds them, in headless Chromium."""

import io
import os
import shutil

import numpy as np
import polars as pl
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from tables import sales

import glasswood as gw

SCRIPT = "<script>ran=1</script>"
BREAKOUT = "</svg><img src=x onerror=ran=1>"
MARKUP = "$_$ \"a\" 'b' {{x}} #ffffff"
OVERRIDE = "\N{RIGHT-TO-LEFT OVERRIDE}"
BACKWARDS = f"{OVERRIDE}abc \N{RIGHT-TO-LEFT MARK}שלום"
PHONE, PAPER = {"width": 375, "height": 700}, {"width": 657, "height": 986}  # A4, less margins
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module", params=["quantity", "classes"])
def study(request):
    table = sales(1200).with_columns(
        pl.col("region").replace({"North": BREAKOUT, "South": BACKWARDS, "West": "W" * 90})
    )
    if request.param == "classes":
        noisy = table["price"].to_numpy() + np.random.default_rng(0).normal(0, 10, len(table))
        table = table.with_columns(price=np.where(noisy > 170, SCRIPT, MARKUP))
    names = {"size": SCRIPT, "region": MARKUP, "price": "</title><script>ran=1</script>"}
    return gw.Study(table.rename(names), names["price"], time="sold", n_estimators=10)


@pytest.fixture(scope="module")
def report(study, tmp_path_factory):
    return study.report(tmp_path_factory.mktemp("report") / "report.html")


@pytest.fixture
def page(browser):
    """Without the report's content policy, which would hide a script or a request that got in."""
    with browser.new_context(bypass_csp=True, offline=True) as context:
        yield context.new_page()


def visit(page, path):
    page.goto(path.as_uri())
    every(page, "details", "it.open = true")


def every(page, selector, expression):
    found = page.eval_on_selector_all(selector, f"all => all.map(it => {expression})")
    assert found, f"The page has no {selector}."
    return found


def lightness(colours):
    """Relative luminance, as the WCAG defines it."""
    levels = np.asarray(colours)[..., :3] / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def backdrop_and_contrasts(page):
    """The page's usual lightness, and each chart text's contrast with the pixels behind it."""
    texts = every(
        page,
        "svg text",
        """{
            const box = it.getBoundingClientRect(), style = getComputedStyle(it);
            const pen = new OffscreenCanvas(1, 1).getContext("2d");
            pen.fillStyle = style.fill.replace("currentcolor", style.color);
            pen.fillRect(0, 0, 1, 1);
            const at = [box.x + box.width / 2, box.y + box.height / 2 + scrollY].map(Math.floor);
            return [...at, ...pen.getImageData(0, 0, 1, 1).data];
        }""",
    )
    shot = page.screenshot(full_page=True, style="svg text { visibility: hidden }")
    pixels, texts = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")), np.array(texts)
    behind, opacity = pixels[texts[:, 1], texts[:, 0]], texts[:, 5:] / 255
    pairs = lightness([behind, opacity * texts[:, 2:5] + (1 - opacity) * behind]) + 0.05
    return np.median(lightness(pixels[::20, ::20])), pairs.max(axis=0) / pairs.min(axis=0)


def test_nothing_is_fetched_nothing_runs_and_names_stay_text(page, report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    visit(page, report)
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert page.evaluate("window.ran") is None
    assert page.locator("script, img, link, iframe").count() == 0
    assert "</title><script>" in page.title()
    drawn, cells = (every(page, where, "it.textContent") for where in ("svg text", "td"))
    assert {SCRIPT, MARKUP} <= set(drawn)
    assert {SCRIPT, MARKUP, BREAKOUT, BACKWARDS.replace(OVERRIDE, r"\u202e")} <= set(cells)
    assert OVERRIDE not in page.content()


def test_links_resolve_and_ids_are_unique(page, report):
    visit(page, report)
    ids = every(page, "[id]", "'#' + it.id")
    assert len(ids) == len(set(ids))
    assert every(page, "nav a", "it.hash") == every(page, "section", "'#' + it.id")
    assert set(every(page, "use", "it.href.baseVal")) <= set(ids)
    assert set(every(page, "[clip-path]", "it.getAttribute('clip-path').slice(4, -1)")) <= set(ids)
    page.locator("nav a").last.click()
    assert abs(page.locator("section").last.bounding_box()["y"]) < 100


def test_a_phone_does_not_scroll_sideways_and_can_read_the_charts(page, report):
    page.set_viewport_size(PHONE)
    visit(page, report)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    scales = every(page, "svg", "it.clientWidth / it.viewBox.baseVal.width")
    assert 9.5 * min(scales) > 6.4
    assert 9.5 * np.median(scales) > 7.4


def test_no_label_is_cut_off(page, report):
    visit(page, report)
    overhang = """{
        const text = it.getBoundingClientRect(), box = it.closest("svg").getBoundingClientRect();
        return Math.max(box.left - text.left, text.right - box.right, text.bottom - box.bottom);
    }"""
    assert max(every(page, "svg text", overhang)) < 4


@pytest.mark.parametrize(
    ("media", "scheme", "is_dark"),
    [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)],
)
def test_charts_are_legible_in_each_theme(page, report, media, scheme, is_dark):
    page.set_viewport_size({"width": 760, "height": 700})
    page.emulate_media(media=media, color_scheme=scheme)
    page.goto(report.as_uri())
    backdrop, contrasts = backdrop_and_contrasts(page)
    assert backdrop < 0.02 if is_dark else backdrop > 0.9
    assert contrasts.min() > 2.5
    assert np.median(contrasts) > 7


@pytest.mark.parametrize(("paper", "ink"), [("white", "black"), ("#111", "white")])
def test_results_follow_a_notebooks_theme_not_the_systems(page, study, paper, ink):
    results = study, study.score(), study.tree(2), study.components().loadings()
    shown = "".join(result._repr_html_() for result in results)
    page.set_content(
        f'<body style="--jp-layout-color0: {paper}; background: {paper}; color: {ink}">{shown}'
    )
    assert backdrop_and_contrasts(page)[1].min() > 2.5
    assert page.evaluate("window.ran") is None


def test_print_cuts_no_table_and_splits_no_chart(page, report):
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    visit(page, report)
    assert max(every(page, "table, svg", "it.getBoundingClientRect().right")) <= PAPER["width"] + 1
    assert max(every(page, "svg", "it.clientHeight")) < PAPER["height"]
    marks = """(it.insertAdjacentText("afterbegin", "OPENS"), it.append("CLOSES"))"""
    every(page, "figure", marks)
    sheets = [it.extract_text() for it in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    opened = [text.count("OPENS") for text in sheets]
    assert opened == [text.count("CLOSES") for text in sheets]
    assert sum(opened) == page.locator("figure").count()
