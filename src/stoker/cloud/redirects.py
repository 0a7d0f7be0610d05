"""Decides which redirects a request with credentials may follow."""

from collections.abc import Mapping
from urllib.parse import unquote, urljoin, urlsplit

MOST_REDIRECTS = 5
# A 303 says that the request was carried out, so it must not be sent again.
_MOVED = (301, 302, 307, 308)
_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_same_server(url: str, location: str) -> bool:
    """Whether `location` has the scheme, host and port of `url`, or is its upgrade to HTTPS."""
    try:
        old, new = urlsplit(url), urlsplit(urljoin(url, location))
        ports = tuple(part.port or _DEFAULT_PORTS.get(part.scheme) for part in (old, new))
    except ValueError:
        return False
    upgrade = (old.scheme, new.scheme) == ("http", "https")
    return (
        old.hostname == new.hostname
        and "\\" not in new.netloc  # HTTP clients disagree about where such a host name ends.
        and (upgrade or old.scheme == new.scheme)
        and (ports[0] == ports[1] or (upgrade and ports == (80, 443)))
    )


def redirect_target(url: str, path: str, status: int, headers: Mapping[str, str]) -> str | None:
    """The URL to send the request to next, if the reply is a redirect that is safe to follow.

    The new URL must still end in the API's `path`. Otherwise it may be a login page, whose 200
    would pass for the service's answer.
    """
    location = headers.get("location")
    if status not in _MOVED or not location or not is_same_server(url, location):
        return None
    target = urlsplit(urljoin(url, location))
    if not unquote(target.path).rstrip("/").endswith(unquote(path.partition("?")[0]).rstrip("/")):
        return None
    # A proxy may drop the query, and with it a listing's filters.
    return target._replace(query=urlsplit(url).query, fragment="").geturl()
