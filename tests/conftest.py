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
