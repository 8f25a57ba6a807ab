"""Rewrite what the docs take from the code: the API reference, and what the tutorial prints.

python tools/refresh_docs.py
"""

import inspect
import io
import re
from contextlib import chdir, redirect_stdout
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

import glasswood as gw
from glasswood.demo import DATA

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLE = re.compile(r"(```python\n(.*?)```\n)(?:\n```text\n.*?```\n)?", re.DOTALL)
WIDTH = 100

INTRODUCTION = """\
# API reference

<!-- Written by tools/refresh_docs.py, from the signatures and docstrings. -->

These names come with `import glasswood as gw`. `help(gw.Study.explain)` describes a call's
arguments, and [the manual](../README.md#documentation) its answer. The manual also lists the
members of a [Result](studies.md#results) and of an [estimator](estimators.md#members).
`glasswood.demo.DATA` is the folder of [the tutorial's](tutorial.md) tables.
"""


def api_reference() -> str:
    names = {name: getattr(gw, name) for name in sorted(gw.__all__, key=str.lower)}
    estimators = {name: it for name, it in names.items() if hasattr(it, "fit")}
    others = {name: it for name, it in names.items() if name not in estimators}
    model = {name: it for name, it in vars(gw.Model).items() if re.match("predict|save", name)}
    shipping, *questions, core = gw.Study.__mro__[1:-1]
    sections = {
        "## Functions and classes": others,
        "## Study": verbs(core),
        **{f"### {topic(family)}": verbs(family) for family in [*questions, shipping]},
        "## Model": model,
        "## Estimators": estimators,
    }
    return "\n".join([INTRODUCTION, *starmap(section, sections.items())])


def topic(family: type) -> str:
    return first_line(inspect.getmodule(family)).rstrip(".")


def verbs(family: type) -> dict[str, object]:
    return {name: getattr(gw.Study, name) for name in vars(family) if not name.startswith("_")}


def section(heading: str, members: dict[str, object]) -> str:
    rows = (f"| `{name}{parameters(it)}` | {first_line(it)} |\n" for name, it in members.items())
    return f"{heading}\n\n| Name | What it is |\n|---|---|\n{''.join(rows)}"


def parameters(member: object) -> str:
    """Without annotations; and none for what users do not call, such as a property."""
    if not callable(member) or member in (gw.Model, gw.Result, gw.InputError, gw.DataWarning):
        return ""
    given = inspect.signature(member).parameters.values()
    bare = [it.replace(annotation=it.empty) for it in given if it.name != "self"]
    return str(inspect.Signature(bare)).replace("'", '"').replace("<factory>", "...")


def first_line(member: object) -> str:
    line = inspect.getdoc(member).splitlines()[0]
    is_made_up = line.endswith(")")  # a dataclass with no docstring gets its signature as one
    return first_line(inspect.getmodule(member)) if is_made_up else line


def tutorial() -> str:
    """The page, with each example followed by what it prints now."""
    names: dict[str, object] = {}

    def run(example: re.Match[str]) -> str:
        with redirect_stdout(io.StringIO()) as printed:
            exec(example[2], names)
        lines = printed.getvalue().replace(str(DATA), "DATA").splitlines()
        output = "\n".join(fill(line, WIDTH) for line in lines)
        return f"{example[1]}\n```text\n{output}\n```\n" if output else example[1]

    with TemporaryDirectory() as folder, chdir(folder):
        return EXAMPLE.sub(run, (DOCS / "tutorial.md").read_text("utf-8"))


if __name__ == "__main__":
    (DOCS / "api.md").write_text(api_reference(), "utf-8")
    (DOCS / "tutorial.md").write_text(tutorial(), "utf-8")
