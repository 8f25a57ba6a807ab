"""Remake the README's picture of the top of the demo's report. Needs Chromium.

python tools/make_report_picture.py
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from glasswood.demo.flights import demo_study

DESTINATION = Path(__file__).parents[1] / "docs/report.png"
WIDTH, HEIGHT = 760, 760
COLOURS = 64  # keeps the file small


def main(folder: Path) -> None:
    page, shot = demo_study().report(folder / "report.html"), folder / "shot.png"
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={folder / 'profile'}"]
    offline = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
    view = ["--hide-scrollbars", f"--window-size={WIDTH},{2 * HEIGHT}", f"--screenshot={shot}"]
    subprocess.run([*browser, *offline, *view, page.as_uri()], check=True, timeout=60)
    with Image.open(shot) as picture:
        top = picture.crop((0, 0, WIDTH, HEIGHT)).convert("RGB")
    top.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(DESTINATION, optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
