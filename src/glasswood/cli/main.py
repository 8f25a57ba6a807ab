"""The entry point: whatever goes wrong with the input, the user gets one line and a status."""

import gc
import io
import os
import signal
import sys
import warnings
from typing import Any, NoReturn

from glasswood import scratch
from glasswood.errors import InputError
from glasswood.progress import LINE
from glasswood.wording import printable

BAD_INPUT, INTERRUPTED, READER_LEFT = 2, 130, 141


def complain(message: object, *_: Any, **__: Any) -> None:
    """The message alone: a warning's place in the code means nothing to the user of a command."""
    LINE.erase(LINE.owner)
    print(f"glasswood: {printable(str(message))}", file=sys.stderr)


def leave(status: int) -> NoReturn:
    scratch.clear_all()
    os._exit(status)


def stop_tidily() -> None:
    """Being killed, or losing the terminal, clears drafts away as Ctrl-C does."""
    for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):  # Windows has none
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, signal.default_int_handler)


def main() -> None:
    gc.set_threshold(200_000)  # imports and charts make many objects, and little garbage
    stop_tidily()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every letter
    try:
        from glasswood.cli.commands import app

        with warnings.catch_warnings():
            warnings.showwarning = complain
            app()
    except InputError as error:
        complain(error)
        sys.exit(BAD_INPUT)
    except MemoryError:
        sys.exit("glasswood: Out of memory. Try fewer --trees, or a smaller --max-samples.")
    except (KeyboardInterrupt, SystemExit) as leaving:
        if getattr(leaving, "code", INTERRUPTED) == INTERRUPTED:
            leave(INTERRUPTED)  # a normal exit would wait for a thread that is compiling
        if isinstance(leaving.__context__, BrokenPipeError):  # Typer and Rich would say 1
            leave(READER_LEFT)
        raise
