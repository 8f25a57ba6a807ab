"""Folders for temporary files, which go when nothing refers to them any more."""

from tempfile import TemporaryDirectory
from weakref import WeakSet, finalize

FOLDERS: WeakSet[TemporaryDirectory[str]] = WeakSet()


class Scratch:
    def __init__(self) -> None:
        folder = TemporaryDirectory(prefix="glasswood-", ignore_cleanup_errors=True)
        FOLDERS.add(folder)
        finalize(self, folder.cleanup)
        self.name = folder.name


def clear_all() -> None:
    """For a process that is about to end without the usual tidying."""
    for folder in list(FOLDERS):
        folder.cleanup()
        folder.cleanup()  # of whatever a running thread wrote meanwhile
