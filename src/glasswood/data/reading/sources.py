"""From a path, a stream or an archive to the bytes of one table."""

import bz2
import gzip
import io
import lzma
import mmap
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from glasswood.data.reading.options import option
from glasswood.errors import InputError, listing

MOST_UNPACKED_BYTES = 2 * 10**9
FEWEST_MAPPED_BYTES = 1 << 18
ZIP_MARK = b"PK\x03\x04"
STREAMS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    rb"\x1f\x8b": lambda packed: gzip.GzipFile(fileobj=packed),
    rb"BZh\d1AY&SY": bz2.BZ2File,
    rb"\xfd7zXZ\0": lzma.LZMAFile,
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class MappedFile(mmap.mmap):
    """A large file's bytes, left in place. Copying them would take a sixth as long as parsing."""

    path: Path


Content: TypeAlias = bytes | MappedFile


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_file(source: Any) -> bool:
    return is_path(source) or isinstance(source, io.IOBase)


def name_of(source: Any) -> str:
    if not is_path(source):
        return "The table"
    return "Standard input" if os.fspath(source) == "-" else os.fspath(source)


def fetch(source: Any) -> Content:
    try:
        if not is_path(source):
            content = source.read()
            return content.encode() if isinstance(content, str) else bytes(content)
        if os.fspath(source) == "-":
            return sys.stdin.buffer.read()
        return file_content(Path(source).expanduser())
    except FileNotFoundError:
        raise InputError(f"There is no file {source}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from None


def file_content(path: Path) -> Content:
    if path.stat().st_size < FEWEST_MAPPED_BYTES:  # as a pipe's is
        return path.read_bytes()
    with path.open("rb") as file:
        content = MappedFile(file.fileno(), 0, access=mmap.ACCESS_READ)
    content.path = path.absolute()
    return content


def for_polars(content: Content) -> bytes | Path:
    return content.path if isinstance(content, MappedFile) else content


def starts_with(content: Content, mark: bytes) -> bool:
    return content[: len(mark)] == mark


def unpack(content: Content, name: str, member: str | int | None) -> Content:
    """What an archive holds. Other content, workbooks included, comes back as it is."""
    try:
        content = unzip(decompress(content, name), name, member)
        if starts_with(content, ZIP_MARK):
            with zipfile.ZipFile(io.BytesIO(content)) as workbook:
                check_size(sum(part.file_size for part in workbook.infolist()), name)
    except DAMAGE as error:
        raise InputError(
            f"{name} is a damaged or locked archive ({error}). Fetch or pack it again."
        ) from None
    return content


def decompress(content: Content, name: str) -> Content:
    for mark, open_stream in STREAMS.items():
        if re.match(mark, content):
            with open_stream(io.BytesIO(content)) as stream:
                unpacked = stream.read(MOST_UNPACKED_BYTES + 1)
            check_size(len(unpacked), name)
            return unpacked
    return content


def unzip(content: Content, name: str, member: str | int | None) -> Content:
    if not starts_with(content, ZIP_MARK):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            return content
        chosen = archive.getinfo(choose_member(archive.namelist(), name, member))
        check_size(chosen.file_size, name)
        with archive.open(chosen) as stream:
            return stream.read(chosen.file_size + 1)  # whatever the archive really holds


def choose_member(members: list[str], name: str, wanted: str | int | None) -> str:
    files = [file for file in members if not re.search(r"/$|(^|/)(\.[^./]|__MACOSX)", file)]
    tables = [file for file in files if not is_documentation(PurePosixPath(file.lower()))] or files
    if wanted in files:
        return str(wanted)
    if len(tables) == 1:
        return tables[0]
    raise InputError(
        f"{name} holds {listing(tables) or 'no file'}. Name one table with {option('sheet')}."
    )


def is_documentation(file: PurePosixPath) -> bool:
    return file.stem in ("readme", "license", "licence") or file.suffix in (".md", ".pdf")


def check_size(n_bytes: int, name: str) -> None:
    if n_bytes > MOST_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB. "
            "Unpack it, or save it as CSV or Parquet: plain files have no limit."
        )
