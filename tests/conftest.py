import sys

import pytest

from glasswood.cli.main import main


@pytest.fixture
def glasswood(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and returns its status and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["glasswood", *arguments.split()])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def tiny(monkeypatch):
    """Makes a table of over 2,000 rows a large one, and a piece some hundreds of rows."""
    from glasswood.data.reading import cutting
    from glasswood.data.streaming import budget

    monkeypatch.setattr(budget, "MOST_HELD", 2_000)
    monkeypatch.setattr(budget, "LARGEST_PIECE", 60_000)
    monkeypatch.setattr(cutting, "LOOK_AHEAD", 2_000)
