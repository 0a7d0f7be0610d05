"""The metadata that a server's agent polls. It is built on each read, as any stack can deploy."""

import json
from collections.abc import Sequence

from stoker.guests import deployments, urls
from stoker.guests.swift import GuestContainer
from stoker.model.cloud import Cloud
from stoker.model.diagnostics import PropertyIssue
from stoker.model.documents import DocumentStore
from stoker.model.resource import Context
from stoker.model.values import Value

KIND = "guest_server"
"""One document for each server ID.

It holds the server's `metadata`, the `swift` container and `object` with a copy, if any, and the
flags `reachable`, `in_nova` and `temporary_listener`. `fetched` lists the IDs of the configs that a
listener last gave to the agent.
"""


def document(documents: DocumentStore, server_id: str) -> dict[str, Value] | None:
    """None for a server that has no agent."""
    server = documents.get(KIND, server_id)
    if server is None:
        return None
    return {**server.body["metadata"], "deployments": deployments.for_server(documents, server_id)}


def listener_polled(documents: DocumentStore, server_id: str) -> str | None:
    """The URL of the listener that a server's agent polls. None if it polls Swift, or nothing."""
    return polled_url(documents, server_id, ["cfn"])


def polled_url(
    documents: DocumentStore, server_id: str, collectors: Sequence[str] = ("cfn", "request")
) -> str | None:
    """The URL, without its secret, that a server's agent polls with one of these collectors."""
    server = documents.get(KIND, server_id)
    settings = server.body["metadata"]["os-collect-config"] if server else {}
    in_use = (name for name in collectors if name in settings.get("collectors", ()))
    return next((urls.without_secret(settings[name]["metadata_url"]) for name in in_use), None)


def is_outside_nova(documents: DocumentStore, server_id: str) -> bool:
    server = documents.get(KIND, server_id)
    return server is not None and not server.body["in_nova"]


def polling_issue(ctx: Context, server_id: str) -> PropertyIssue | None:
    """Whether the server's agent polls an address at which this run does not answer."""
    server = ctx.documents.get(KIND, server_id)
    polled = (listener_polled(ctx.documents, server_id) or "").removesuffix("/v1/")
    if not (server and polled) or polled == urls.listener(ctx):
        return None
    was_temporary = server.body.get("temporary_listener")
    if urls.listener_lasts(ctx) and not was_temporary:
        return None  # A service may answer under several names.
    message = f"the agent on server {server_id} polls {polled}, and this run does not listen there"
    advice = "give --listen that address, or --guest-url if a service answers there"
    is_certain = was_temporary and not urls.listener(ctx)
    return PropertyIssue(message, "server", advice, "error" if is_certain else "warning")


def record_fetch(documents: DocumentStore, server_id: str, given: dict[str, Value]) -> None:
    server = documents.get(KIND, server_id)
    if server is None:
        return
    ids = [config["id"] for config in given["deployments"]]
    if ids != server.body.get("fetched", []):
        documents.change(KIND, server_id, lambda body: body | {"fetched": ids})


def has_fetched(documents: DocumentStore, server_id: str, config_id: str) -> bool:
    server = documents.get(KIND, server_id)
    return server is not None and config_id in server.body.get("fetched", ())


async def publish(cloud: Cloud, documents: DocumentStore, server_id: str) -> bool:
    """Update the copy in Swift, and return whether one exists. Call this after a deployment
    changes.
    """
    server = documents.get(KIND, server_id)
    if server is None or not server.body["swift"]:
        return False
    container, written = GuestContainer(**server.body["swift"]), None
    # Another writer may overwrite this copy with an older one, but that writer then loops too.
    while (latest := document(documents, server_id)) not in (written, None):
        await container.write(cloud, server.body["object"], json.dumps(latest).encode())
        written = latest
    return True
