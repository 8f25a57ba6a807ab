"""Options, written so that they can be pasted into Python or a shell."""

import json
import shlex
from collections.abc import Sequence

from glasswood.wording import as_typed


def quoted(names: str | Sequence[str]) -> str:
    return json.dumps(names, ensure_ascii=False)


def option(keyword: str, *names: str) -> str:
    flags = " ".join(f"--{keyword} {shlex.quote(name)}" for name in names)
    return f"{keyword}={quoted(names[0] if len(names) == 1 else names)} ({flags})"


def placeholder_option(value: float, names: Sequence[str]) -> str:
    """With no names, for every column."""
    text = as_typed(value)
    if not names:
        return f"placeholders={text} (--placeholder {text})"
    mapping = ", ".join(f"{quoted(name)}: {text}" for name in names)
    flags = " ".join(f"--placeholder {shlex.quote(f'{name}={text}')}" for name in names)
    return f"placeholders={{{mapping}}} ({flags})"
