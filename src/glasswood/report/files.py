"""Writing a file whole or not at all."""

import uuid
from pathlib import Path

from glasswood.errors import InputError


def check_destination(path: Path, source: Path | None) -> None:
    """Refuse before the work is done, not after."""
    try:
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Create it, or write elsewhere.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Name one, such as report.html.")
        if source and source.exists() and path.exists() and path.samefile(source):
            raise InputError(f"{path} is the data itself. Choose another name for the report.")
    except OSError as error:
        raise cannot_write(path, error) from None


def write_whole(path: Path, text: str) -> None:
    final = path.resolve()  # through a link, not over it
    draft = final.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_text(text, encoding="utf-8")
        if final.exists():
            draft.chmod(final.stat().st_mode)  # a private report stays private
        draft.replace(final)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        if draft.exists():
            draft.unlink()


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}. Choose another place.")
