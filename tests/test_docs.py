import re
from pathlib import Path

import pytest
from tables import sales

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/studies.md", "docs/estimators.md", "docs/reading.md"]
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    sales(300).write_csv("sales.csv")
    exec(example, {})
    assert capsys.readouterr().out
