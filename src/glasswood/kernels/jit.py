"""How kernels are compiled, cached and announced."""

import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event
from numba.extending import overload

P = ParamSpec("P")
R = TypeVar("R")

# Without Numba's runtime a kernel cannot allocate, and counts no references in its loops.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
HELPER_OPTIONS = {**OPTIONS, "no_cpython_wrapper": True, "forceinline": True}

SPECIAL_BODIES: dict[tuple[object, type], Callable[..., Any]] = {}

SOURCES = sorted(Path(__file__).parent.glob("*.py"))
DIGEST = hashlib.sha256(
    b"".join(path.read_bytes() for path in SOURCES) + repr(numba.config.BOUNDSCHECK).encode()
).hexdigest()[:12]


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile an entry point on first use. It releases the GIL and is cached on disk."""
    # Numba notices changes to a function's own file only, but keys its cache on this name.
    function.__qualname__ += f"_{DIGEST}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        CompileNotice.advice = "Set NUMBA_CACHE_DIR to a writable folder to keep the result."
    return cast(Callable[P, R], compiled)


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that only kernels call. It is inlined, and cached as part of them."""
    return cast(Callable[P, R], numba.njit(**HELPER_OPTIONS)(function))


def specialised(default: Callable[P, R]) -> Callable[P, R]:
    """Mark a helper whose body depends on the class of its first argument, a NamedTuple.

    The choice is made at compile time, so a regression never compiles the code for classes.
    """

    def choose(*arguments: Any) -> Callable[..., Any]:
        return SPECIAL_BODIES.get((default, arguments[0].instance_class), default)

    overload(default, jit_options=HELPER_OPTIONS, strict=False)(choose)
    return default


def specialises(default: object, *cases: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Give a `specialised` helper its body for some classes."""

    def register(body: Callable[P, R]) -> Callable[P, R]:
        SPECIAL_BODIES.update({(default, case): body for case in cases})
        return body

    return register


class CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run. Loading from the cache raises no such event."""

    advice = "This happens once; later runs start at once."

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__qualname__.endswith(DIGEST):
            self.announce()

    def on_end(self, ended: Any) -> None:
        """Numba requires this method."""

    @staticmethod
    @functools.cache
    def announce() -> None:
        print(f"Compiling Glasswood for this processor. {CompileNotice.advice}", file=sys.stderr)


event.register("numba:compile", CompileNotice())
