import re
from pathlib import Path

import pytest
from tables import sales

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: "\n".join(examples)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (examples := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sales(300).write_csv("sales.csv")
    exec(EXAMPLES[page], {})
    assert capsys.readouterr().out
