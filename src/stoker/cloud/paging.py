"""Finds the next page of a listing, in each of the services' styles."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from stoker.model.cloud import Collection, Json, Query, Reply

_SWIFT_COUNTS = ("x-container-object-count", "x-account-container-count")


def next_query(
    collection: Collection, query: Query, reply: Reply, items: list[Json]
) -> Query | None:
    """Return the query for the next page, or None after the last page.

    Only the query of a link is used. Behind a proxy the link's host is often wrong, and the token
    must not be sent elsewhere. Octavia omits the filters from links, so they are kept from the
    first query.
    """
    if collection.service == "object-store":
        complete = any(reply.headers.get(name) == str(len(items)) for name in _SWIFT_COUNTS)
        if not items or (complete and "marker" not in query):
            return None
        return {**query, "marker": items[-1].get("name") or items[-1]["subdir"]}
    link = _next_link(reply.json, collection.list_key) if isinstance(reply.json, dict) else None
    return {**query, **parse_qs(urlsplit(link).query)} if link else None


def _next_link(body: Json, list_key: str | None) -> Any:
    links = body.get(f"{list_key}_links") or body.get("links")
    if isinstance(links, list):  # Neutron, Nova, Cinder, Octavia
        return next((link.get("href") for link in links if link.get("rel") == "next"), None)
    if isinstance(links, dict):  # Keystone, Designate
        return links.get("next")
    return body.get("next")  # Glance, Barbican
