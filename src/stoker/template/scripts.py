"""Converts a file's bytes for `get_file`, and detects scripts saved in a form that cannot run."""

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


def script_problem(text: str) -> str | None:
    """Say why a guest would silently fail to run the script. As in Heat, it is not corrected."""
    if _CARRIAGE_RETURN.match(text):
        return "has a carriage return on its #! line, so Linux will not run it"
    if text.startswith(tuple(f"\ufeff{beginning}" for beginning in _BEGINNINGS)):
        return "begins with a byte-order mark, which hides its first line from a guest"
    if text.startswith(_ENCODED_BEGINNINGS):
        # Base64 that the author wrote decodes to UTF-8, so this round trip changes it.
        with contextlib.suppress(ValueError):
            if as_text(base64.b64decode(text)) == text:
                return "is not UTF-8, so it is given as base64"
    return None
