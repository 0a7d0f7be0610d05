"""Small pieces of HTML for the parts of the page that need no JavaScript."""

import html
from urllib.parse import urlencode

from stoker.report.text import visible


def escape(text: str) -> str:
    return html.escape(visible(text))


def fragment(tab: str = "", **query: str) -> str:
    """The address of a view, as `address.js` reads it. With no tab, the current tab stays open."""
    encoded = urlencode({name: visible(value) for name, value in query.items()}, safe="/")
    return escape(f"#{tab}?{encoded}")


def resource_link(path: str, tab: str = "") -> str:
    return f'<a href="{fragment(tab, resource=path)}">{escape(path)}</a>'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
