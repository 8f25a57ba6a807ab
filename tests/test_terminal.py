"""What every command shares: help, JSON, quiet, progress, colour and exit statuses."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from tables import sales
from typer.main import get_command

import glasswood as gw
from glasswood.cli.commands import app
from glasswood.cli.voice import as_json

GROUP = get_command(app)
COMMANDS = GROUP.commands
EXAMPLES = [
    (name, example)
    for name, command in COMMANDS.items()
    for example in re.findall(r"^ *glasswood (.*)", command.help, re.MULTILINE)
]
FIT = "fit sales.csv --target price --trees 8"
COLOUR = re.compile(r"\x1b\[(\d+;)*[39]\d(;\d+)*m")
IMPATIENT = "from glasswood import progress; progress.PATIENCE = 0; import glasswood.__main__"


pytestmark = pytest.mark.filterwarnings("always::glasswood.DataWarning")


@pytest.fixture(scope="module")
def study():
    return gw.Study(sales(200), "price", n_estimators=5)


@pytest.fixture(autouse=True)
def files(glasswood, study):
    sales(200).write_csv("sales.csv")
    study.save("model.gw")


def options_of(command):
    return {flag for it in command.params for flag in it.opts + it.secondary_opts if flag[0] == "-"}


def strictly(text):
    return json.loads(text, parse_constant=pytest.fail)


def on_terminal(arguments, streams=("stdout", "stderr"), **environment):
    """What a pseudo-terminal receives when these streams are joined to it."""
    screen, device = pytest.importorskip("pty").openpty()
    inherited = {name: it for name, it in os.environ.items() if "COLOR" not in name}
    process = subprocess.Popen(
        [sys.executable, "-c", IMPATIENT, *arguments.split()],
        env=inherited | {"TERM": "xterm", "COLUMNS": "80"} | environment,
        **{"stdout": subprocess.DEVNULL} | dict.fromkeys(streams, device),
    )
    os.close(device)
    received = b""
    with suppress(OSError):  # how Linux says that the program has ended
        while more := os.read(screen, 4096):
            received += more
    os.close(screen)
    assert process.wait() == 0
    return received.decode()


def test_the_reference_names_every_command_and_option_and_no_others():
    page = (Path(__file__).parents[1] / "docs/commands.md").read_text("utf-8")
    options = set().union(*map(options_of, [GROUP, *COMMANDS.values()]), ["--help", "-h"])
    assert set(re.findall(r"(?<=[` ])--?[a-z][a-z-]*", page)) == options
    assert re.findall(r"^\| `([a-z-]+)", page, re.MULTILINE) == list(COMMANDS)
    assert {name for name, _ in EXAMPLES} == set(COMMANDS)


def test_no_help_loads_a_heavy_library():
    script = f"""
import sys
from glasswood.cli.commands import app
for arguments in {[["--version"], ["--help"], *([it, "--help"] for it in COMMANDS)]}:
    app(arguments, standalone_mode=False)
sys.exit(sorted({{"numba", "matplotlib", "sklearn", "polars"}} & set(sys.modules)) or None)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"glasswood {gw.__version__}\n")
    assert done.stdout.count("Examples:") == 1 + len(COMMANDS)


@pytest.mark.parametrize(("name", "example"), [it for it in EXAMPLES if it[0] != "demo"])
def test_each_example_in_the_help_runs_and_can_print_json_alone(glasswood, name, example):
    few = "--trees 5" * ("--trees" in options_of(COMMANDS[name]))
    status, printed, complaint = glasswood(f"{example} {few} --json")
    assert status == 0
    assert all("being usual for new rows" in line for line in complaint.splitlines())
    found = strictly(printed)
    assert Path(found["output"]).stat().st_size if found.get("output") else "table" in found


def test_json_holds_the_numbers_that_python_gives(glasswood, study):
    options = "--target PRICE --trees 5 --set Region=North --by COLOUR --json"
    found = strictly(glasswood(f"what-if sales.csv {options}")[1])
    expected = study.what_if({"region": "North"}, by="colour")
    assert (found["effect"], found["headline"]) == (expected.effect, expected.headline)
    table = strictly(glasswood("predict model.gw sales.csv --id SIZE --json")[1])["table"]
    assert [it["prediction"] for it in table] == study.predict("sales.csv").tolist()
    assert [int(it["size"]) for it in table] == sales(200)["size"].to_list()


def test_json_is_ascii_and_has_null_for_what_is_no_number():
    odd = [float("nan"), float("inf")]
    text = as_json({"é\x9b": odd, "table": pl.DataFrame({"x": odd})})
    assert text.isascii()
    assert strictly(text) == {"é\x9b": [None, None], "table": [{"x": None}, {"x": None}]}


def test_quiet_keeps_only_what_was_asked_for(glasswood):
    for command in FIT, "convert sales.csv", "predict model.gw sales.csv -o out.csv":
        assert glasswood(f"{command} --quiet") == (0, "", "")
    assert len(glasswood("predict model.gw sales.csv -q")[1].splitlines()) == 201
    assert glasswood("inspect sales.csv -q")[1] == gw.inspect("sales.csv").headline + "\n"


def test_the_seed_fixes_the_answer(glasswood):
    first, again, other = (glasswood(f"{FIT} --json --seed {it}")[1] for it in (1, 1, 2))
    assert first == again != other


def test_jobs_limits_the_threads_of_tables_and_forests(glasswood):
    script = """
from glasswood.cli.commands import app
app(["convert", "sales.csv", "--jobs", "1", "-q"], standalone_mode=False)
import polars, glasswood
print(polars.thread_pool_size(), glasswood.load("model.gw").predictor.n_threads)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"1", b"1"]
    assert "--jobs must be" in glasswood("inspect sales.csv --jobs 0")[2]


def test_progress_is_on_standard_error_and_is_wiped():
    received = on_terminal(FIT, ["stderr"])
    assert re.search(r"\rGrowing trees \[[#.]+\] \d+%, \d+:\d\d left", received)
    assert re.search(r"\r +\r$", received)
    assert "\n" not in received


def test_progress_is_only_for_a_terminal_and_not_when_quiet(glasswood, monkeypatch):
    monkeypatch.setattr("glasswood.progress.PATIENCE", 0)
    assert glasswood(FIT)[2] == ""
    monkeypatch.setattr("glasswood.progress.is_watched", lambda: True)
    assert glasswood(f"{FIT} --quiet")[2] == ""
    assert "Growing trees" in glasswood(FIT)[2]


def test_no_color_is_heeded(glasswood):
    assert COLOUR.search(on_terminal("--help"))
    assert not COLOUR.search(on_terminal("--help", NO_COLOR="1"))
    assert "\x1b[" in on_terminal("inspect sales.csv")
    assert "\x1b" not in on_terminal("inspect sales.csv", NO_COLOR="1")
    assert "\x1b" not in glasswood("inspect sales.csv")[1]


@pytest.mark.parametrize(
    "arguments", ["--help", "inspect sales.csv --json", "predict model.gw sales.csv", FIT]
)
def test_a_reader_who_leaves_ends_the_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    before = Path("model.gw").read_bytes()
    command = [sys.executable, "-m", "glasswood", *arguments.split()]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
    assert (Path("model.gw").read_bytes() != before) == (arguments == FIT)
