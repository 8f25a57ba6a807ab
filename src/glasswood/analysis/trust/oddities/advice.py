"""Options, written so that they can be pasted into Python or a shell."""

import json
import shlex
from collections.abc import Sequence

from glasswood.wording import as_typed


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def option(keyword: str, name: str) -> str:
    return f"{keyword}={quoted(name)} (--{keyword} {shlex.quote(name)})"


def placeholder_option(value: float, names: Sequence[str]) -> str:
    """With no names, for every column."""
    text = as_typed(value)
    if not names:
        return f"placeholders={text} (--placeholder {text})"
    mapping = ", ".join(f"{quoted(name)}: {text}" for name in names)
    flags = " ".join(f"--placeholder {shlex.quote(f'{name}={text}')}" for name in names)
    return f"placeholders={{{mapping}}} ({flags})"
