"""Makes users' text safe to show, in any format."""

import os
import re
from urllib.parse import unquote

# Control characters except line feed and tab, and characters that break or reorder a line.
_INVISIBLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def short_path(location: str) -> str:
    """The path, relative to the working directory if it is inside that directory."""
    if location.startswith("file://"):
        location = unquote(location.removeprefix("file://"))
    try:
        return location.removeprefix(os.getcwd() + os.sep)
    except OSError:
        return location
