"""The Python that would make a report again."""

import os
from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

WIDTH = 76


def call_of(function: Callable[..., Any], name: str, arguments: Mapping[str, Any]) -> str:
    """Less the arguments that have their defaults. One with no literal is named, not shown."""
    parameters = signature(function).parameters
    defaults = {key: literal(it.default) for key, it in parameters.items()}
    texts = {key: literal(value) or key for key, value in arguments.items()}
    given = [f"{key}={text}" for key, text in texts.items() if text != defaults.get(key)]
    if len(line := f"{name}({', '.join(given)})") <= WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {it}," for it in given), ")"])


def literal(value: Any) -> str | None:
    """None for a table, an estimator or the like."""
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if isinstance(value, dict):
        return repr(value) if literal(list(value.items())) else None
    if isinstance(value, list | tuple):
        items = [literal(it) or "" for it in value]
        return f"[{', '.join(items)}]" if all(items) else None
    return repr(value) if isinstance(value, str | int | float | None) else None
