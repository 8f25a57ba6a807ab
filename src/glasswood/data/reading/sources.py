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
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from glasswood.data.reading.options import option
from glasswood.errors import InputError, listing

MOST_UNPACKED_BYTES = 2 * 10**9
MOST_WRAPPINGS = 3  # such as a workbook in a zip that is gzipped
FEWEST_MAPPED_BYTES = 1 << 18
ZIP_MARK = b"PK\x03\x04"
STREAMS: dict[bytes, Callable[[IO[bytes]], Any]] = {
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


def can_be_reopened(source: Any) -> bool:
    """Standard input, a pipe and an open file can be read only once."""
    return is_path(source) and os.fspath(source) != "-" and Path(source).expanduser().is_file()


@contextmanager
def reading_from(name: object) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"There is no file {name}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None


def fetch(source: Any) -> Content:
    with reading_from(source):
        if not is_path(source):
            content = source.read()
            return content.encode() if isinstance(content, str) else bytes(content)
        if os.fspath(source) == "-":
            return sys.stdin.buffer.read()
        return file_content(Path(source).expanduser())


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


def is_packed(content: Content) -> bool:
    return starts_with(content, ZIP_MARK) or any(re.match(mark, content) for mark in STREAMS)


def unpack(content: Content, name: str, member: str | int | None) -> Content:
    """What an archive holds. Other content, workbooks included, comes back as it is."""
    for _ in range(MOST_WRAPPINGS):
        if is_packed(content):
            with unpacking(io.BytesIO(content), name, member) as stream:
                content = stream.read(MOST_UNPACKED_BYTES + 1)
            check_size(len(content), name)
    return content


@contextmanager
def unpacking(file: IO[bytes], name: str, member: str | int | None) -> Iterator[IO[bytes]]:
    """A stream of what an archive holds; of a workbook, the file itself."""
    head = file.read(len(b"BZh91AY&SY"))
    file.seek(0)
    try:
        with ExitStack() as opened:
            for mark, open_stream in STREAMS.items():
                if re.match(mark, head):
                    yield opened.enter_context(open_stream(file))
                    return
            archive = opened.enter_context(zipfile.ZipFile(file))
            if WORKBOOK_PARTS.intersection(archive.namelist()):
                check_size(sum(part.file_size for part in archive.infolist()), name)
                file.seek(0)
                yield file
            else:
                chosen = choose_member(archive.namelist(), name, member)
                yield opened.enter_context(archive.open(chosen))
    except DAMAGE as error:
        raise InputError(
            f"{name} is a damaged or locked archive ({error}). Fetch or pack it again."
        ) from None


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


def check_size(n_bytes: int, name: str, most: int | None = None) -> None:
    if n_bytes > (most := most or MOST_UNPACKED_BYTES):
        raise InputError(
            f"{name} unpacks to more than the limit of {most / 1e9:.3g} GB. "
            "Unpack it, or save it as CSV or Parquet: plain files have no limit."
        )
