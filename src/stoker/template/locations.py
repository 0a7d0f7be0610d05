"""Resolves references to files, and reads local files and URLs."""

import os
import re
from urllib.parse import unquote, urljoin, urlsplit

from stoker.template.limits import Limits

TEMPLATE_ENDINGS = (".yaml", ".template", ".yml", ".json")

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://|file:/")
_FETCH_SECONDS = 30


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def is_remote(location: str) -> bool:
    return is_url(location) and not location.startswith("file:")


def local_path(location: str) -> str:
    """The path of a location that is not remote."""
    return unquote(urlsplit(location).path) if is_url(location) else location


def join(origin: str, reference: str) -> str:
    """The location that `reference` means when it is written in the file at `origin`."""
    if is_url(reference):
        return reference
    if is_url(origin):
        try:
            return urljoin(origin, reference)
        except ValueError:
            return reference
    return os.path.normpath(os.path.join(os.path.dirname(origin), reference))


def read_location(location: str) -> bytes:
    """Read a local file or an http(s) URL, up to one byte past the size limit. Raises OSError."""
    max_bytes = Limits.current().file_bytes + 1
    if not is_remote(location):
        with open(local_path(location), "rb") as file:
            return file.read(max_bytes)
    if not location.lower().startswith(("http://", "https://")):
        raise OSError("only files and http or https URLs can be read")
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(location, timeout=_FETCH_SECONDS) as reply:
            content: bytes = reply.read(max_bytes)
            if reply.length and len(content) < max_bytes:
                raise OSError("the reply was cut short")
            return content
    except HTTPException as error:
        raise OSError(f"the reply was not understood: {type(error).__name__}") from None
