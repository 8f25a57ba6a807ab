"""The files of a table that comes in parts: those in a folder, or those that a pattern matches."""

import glob
import os
import re
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from glasswood.data.reading.sources import is_documentation, is_path
from glasswood.errors import InputError
from glasswood.files import TABLE_SUFFIXES

WILDCARD = re.compile(r"[*?\[]")
PART = re.compile(r"\d+\.part|part-[\w-]+|\d+_\d+|.+\.(pq|parq|ipc)")
"""As Dask, Spark and Hive name their files, where they give no usual suffix."""

HIVE_GAP = "__HIVE_DEFAULT_PARTITION__"


class File(NamedTuple):
    path: Path
    labels: dict[str, str | None]  # columns that its folders give, as in year=2024/part-0.parquet


def files_of(source: Any) -> list[File]:
    """In the order of their names, part-2 before part-10. None, if the source has no parts."""
    if not is_path(source):
        return []
    path = Path(source).expanduser()
    if os.path.isdir(path):  # noqa: PTH112, which would raise for a name that is too long
        root, found = path, list(filter(looks_like_a_table, path.rglob("*")))
    elif WILDCARD.search(str(path)) and not os.path.lexists(path):
        root = next(folder for folder in path.parents if not WILDCARD.search(str(folder)))
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    else:
        return []
    if (root / "_delta_log").is_dir():
        raise InputError(
            f"{root} is a Delta table, whose files also hold rows that were changed or deleted. "
            "Export it, or in Python pass polars.scan_delta of it."
        )
    files = [
        File(file, labels_of(file.relative_to(root)))
        for file in sorted(found, key=in_natural_order)
        if file.is_file() and file.stat().st_size and not is_bookkeeping(file.relative_to(root))
    ]
    if not files:
        raise InputError(f"There is no table in {source}. Check the name and the folder.")
    return files


def paths_of(source: Any) -> list[Path]:
    """Whatever would be read, and so must not be written over."""
    if not is_path(source):
        return []
    paths = [file.path for file in files_of(source)] or [Path(source).expanduser()]
    return [path.absolute() for path in paths]


def looks_like_a_table(file: Path) -> bool:
    name = PurePosixPath(file.name.lower())
    is_table = name.suffix in TABLE_SUFFIXES or bool(PART.fullmatch(name.name))
    return is_table and not is_documentation(name)


def is_bookkeeping(file: Path) -> bool:
    """Such as _SUCCESS, or the lock that a spreadsheet leaves beside an open file."""
    return any(name.startswith((".", "_", "~$")) and "=" not in name for name in file.parts)


def labels_of(file: Path) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in file.parent.parts)
    return {name: None if it == HIVE_GAP else unquote(it) for name, sign, it in pairs if sign}


def in_natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in path.parts]
