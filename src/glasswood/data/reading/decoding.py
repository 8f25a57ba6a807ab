"""Bytes in any encoding, with any line ends, as the UTF-8 lines that Polars reads."""

import codecs
import io
import math
import re
from typing import IO, Self

import numpy as np
from charset_normalizer import from_bytes

from glasswood.data.reading.options import option
from glasswood.data.reading.sources import Content
from glasswood.errors import InputError, LineError

USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MOST_CHAOS = 0.2  # charset-normalizer's own default
BLOCK_BYTES = 1 << 18
ENOUGH_BLOCKS = 2
LAST_ASCII = 127
WIDE = "utf-16", "utf-32"
REMEDY = (
    f"Name its encoding, such as cp1251 or shift_jis, with {option('encoding')}, "
    "or save it as 'CSV UTF-8'."
)


def as_utf8(content: Content, name: str, encoding: str | None) -> tuple[Content, str]:
    """The text, and the name of the encoding that it had."""
    if encoding is None:
        matches = from_bytes(excerpt(content), cp_isolation=USUAL_ENCODINGS, threshold=math.inf)
        # Its ranking can put a garbled euro sign first, though UTF-8 hardly ever fits by chance.
        likely = [it for it in matches if it.encoding == "utf_8" or it.bom or it.chaos < MOST_CHAOS]
        match = min(likely, key=lambda match: match.encoding != "utf_8", default=None)
        if match is None:
            raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {REMEDY}")
        encoding = match.encoding
    encoding = codecs.lookup(encoding).name
    if encoding != "utf-8":
        content = decode(content, name, encoding).encode()
    if has_bare_returns(content):
        content = bytes(content).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, encoding


def excerpt(content: Content) -> bytes:
    """A large file, less the blocks of ASCII, which would take long and tell nothing."""
    codes, blocks = np.frombuffer(content, np.uint8), []
    for start in range(0, len(content), BLOCK_BYTES):
        if start == 0 or codes[start : start + BLOCK_BYTES].max() > LAST_ASCII:
            blocks.append(content[start : start + BLOCK_BYTES])
            if len(blocks) >= ENOUGH_BLOCKS and blocks[-1][-2:].isascii():  # between characters
                break
    return b"".join(blocks)


def decode(content: Content, name: str, encoding: str = "utf-8") -> str:
    try:
        return str(content, encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise LineError(name, line, f"is not in {encoding}. {REMEDY}") from None


class Recoder:
    """A stream whose lines do not end in the byte of a line feed, as one whose lines do."""

    def __init__(self, head: bytes, rest: IO[bytes], name: str, encoding: str) -> None:
        self.is_wide = encoding.startswith(WIDE)  # and so becomes UTF-8
        self._rest, self._name, self._encoding = rest, name, encoding if self.is_wide else "latin-1"
        letters = codecs.getincrementaldecoder(self._encoding)()
        self._decoder = io.IncrementalNewlineDecoder(letters, translate=True)
        self.head = self._recoded(head, is_last=False)

    @classmethod
    def if_needed(cls, head: bytes, rest: IO[bytes], name: str, given: str | None) -> Self | None:
        is_marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = codecs.lookup(given or ("utf-16" if is_marked else "utf-8")).name
        is_needed = encoding.startswith(WIDE) or has_bare_returns(head)
        return cls(head, rest, name, encoding) if is_needed else None

    def read(self, size: int) -> bytes:
        """At least this many bytes, until the end."""
        found, is_last = b"", False
        while len(found) < size and not is_last:
            is_last = not (block := self._rest.read(size))
            found += self._recoded(block, is_last)
        return found

    def _recoded(self, block: bytes, is_last: bool) -> bytes:
        try:
            text = self._decoder.decode(block, is_last)
        except UnicodeError:
            raise InputError(f"{self._name} is not all in {self._encoding}. {REMEDY}") from None
        return text.encode("utf-8" if self.is_wide else "latin-1")


def has_bare_returns(content: Content) -> bool:
    return bool(re.search(rb"\r[^\n]", content[:BLOCK_BYTES]))
