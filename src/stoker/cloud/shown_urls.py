"""Makes URLs safe to put in a message."""

import re

_USER_AND_PASSWORD = re.compile(r"(?<=://)[^/\s]*@")


def without_password(url: str) -> str:
    return _USER_AND_PASSWORD.sub("", url)


def shown_url(url: str) -> str:
    """The URL without its password, and without its query, which may hold a signature."""
    return without_password(url).partition("?")[0]
