"""The entry point: whatever goes wrong with the input, the user gets one line and a status."""

import io
import os
import sys
import warnings
from typing import Any

from glasswood.errors import InputError
from glasswood.wording import printable

BAD_INPUT, INTERRUPTED = 2, 130


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    """The message alone: a place in the code means nothing to the user of a command."""
    print(f"glasswood: {printable(str(message))}", file=sys.stderr)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every letter
    try:
        from glasswood.cli.commands import app

        with warnings.catch_warnings():
            warnings.showwarning = show_warning
            app()
    except InputError as error:
        print(f"glasswood: {printable(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except MemoryError:
        sys.exit("glasswood: Out of memory. Try fewer --trees, or a smaller --max-samples.")
    except (KeyboardInterrupt, SystemExit) as leaving:
        if getattr(leaving, "code", INTERRUPTED) == INTERRUPTED:
            os._exit(INTERRUPTED)  # a normal exit would wait for a thread that is compiling
        raise
