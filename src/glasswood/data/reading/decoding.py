"""Bytes in any encoding, with any line ends, as the UTF-8 lines that Polars reads."""

import codecs
import math
import re

import numpy as np
from charset_normalizer import from_bytes

from glasswood.data.reading.options import option
from glasswood.data.reading.sources import Content
from glasswood.errors import InputError

USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MOST_CHAOS = 0.2  # charset-normalizer's own default
BLOCK_BYTES = 1 << 18
ENOUGH_BLOCKS = 2
LAST_ASCII = 127


def as_utf8(content: Content, name: str, encoding: str | None) -> tuple[Content, str]:
    """The text, and the name of the encoding that it had."""
    if encoding is None:
        matches = from_bytes(excerpt(content), cp_isolation=USUAL_ENCODINGS, threshold=math.inf)
        # Its ranking can put a garbled euro sign first, though UTF-8 hardly ever fits by chance.
        likely = [it for it in matches if it.encoding == "utf_8" or it.bom or it.chaos < MOST_CHAOS]
        match = min(likely, key=lambda match: match.encoding != "utf_8", default=None)
        if match is None:
            raise unknown_encoding(f"{name} is not text in UTF-8, UTF-16 or Windows-1252")
        encoding = match.encoding
    encoding = codecs.lookup(encoding).name
    if encoding != "utf-8":
        content = decode(content, name, encoding).encode()
    if re.search(rb"\r[^\n]", content[:BLOCK_BYTES]):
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
        raise unknown_encoding(f"{name}: line {line:,} is not in {encoding}") from None


def unknown_encoding(fault: str) -> InputError:
    return InputError(
        f"{fault}. Name its encoding, such as cp1251 or shift_jis, with {option('encoding')}, "
        "or save it as 'CSV UTF-8'."
    )
