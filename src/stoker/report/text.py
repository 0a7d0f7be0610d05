"""Makes users' text fit to show, in any format."""

import os
import re
from urllib.parse import unquote

# Control characters but the line feed and tab, and those that break a line or reorder it.
_UNSEEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text)


def short_path(location: str) -> str:
    """Relative to the working directory, if it is inside it."""
    if location.startswith("file://"):
        location = unquote(location.removeprefix("file://"))
    try:
        return location.removeprefix(os.getcwd() + os.sep)
    except OSError:
        return location
