"""Writing a file whole or not at all."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from glasswood.errors import InputError

TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".parquet", ".feather", ".arrow"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz", ".bz2", ".xz", ".zip"),
}


def check_destination(path: Path, sources: Iterable[Path]) -> None:
    """Refuse before the work is done, not after."""
    try:
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Create it, or write elsewhere.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Give the name of one.")
        if path.exists() and any(data.exists() and path.samefile(data) for data in sources):
            raise InputError(f"{path} is the data itself. Choose another name for the output.")
    except OSError as error:
        raise cannot_write(path, error) from None


def check_is_no_table(path: Path) -> None:
    """For a model, which does not always know the files that it was fitted on."""
    if path.suffix.lower() in TABLE_SUFFIXES and path.exists():
        raise InputError(f"{path} looks like data. Choose another name for the model.")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is complete."""
    final = path.resolve()  # through a link, not over it
    draft = final.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
        if final.exists():
            draft.chmod(final.stat().st_mode)  # a private file stays private
        draft.replace(final)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        if draft.exists():
            draft.unlink()


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}. Choose another place.")
