"""What `get_file` gives for a file's bytes, and the ways of saving a script that spoil it."""

import base64
import codecs
import contextlib
import re

_BEGINNINGS = ("#!", "#cloud-config")
_CARRIAGE_RETURN = re.compile(r"#![^\n]*\r")
# The first bytes of a script in a legacy encoding or in UTF-16, once they are base64.
_ENCODED_BEGINNINGS = tuple(
    base64.b64encode(start[: len(start) // 3 * 3]).decode()
    for text in ("#!/", "#! ", "#cloud-config")
    for start in (text.encode(), codecs.BOM_UTF16_LE + text.encode("utf-16-le"))
)


def as_text(content: bytes) -> str:
    """The text exactly, or base64 if it is not UTF-8."""
    with contextlib.suppress(UnicodeDecodeError):
        return content.decode()
    return base64.encodebytes(content).decode()


def script_flaw(text: str) -> str | None:
    """It is passed on as it is, as in Heat, and a guest would fail on it without a word."""
    if _CARRIAGE_RETURN.match(text):
        return "has a carriage return on its #! line, so Linux will not run it"
    if text.startswith(tuple(f"\ufeff{each}" for each in _BEGINNINGS)):
        return "begins with a byte-order mark, which hides its first line from a guest"
    if text.startswith(_ENCODED_BEGINNINGS):
        # A script that its author encoded is UTF-8 underneath, and does not come out the same.
        with contextlib.suppress(ValueError):
            if as_text(base64.b64decode(text)) == text:
                return "is not UTF-8, so it is given as base64"
    return None
