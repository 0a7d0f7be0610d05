"""Discovers what an object store offers, whether it is Swift or Ceph's gateway."""

from stoker.cloud.channel import Channel, ServiceRequest
from stoker.cloud.services import ServiceInfo
from stoker.model.cloud import Json
from stoker.model.errors import AuthenticationFailed, CloudError, Forbidden

_METHODS = ("GET", "PUT")


async def discover(service: ServiceInfo, endpoint: str, channel: Channel) -> frozenset[str]:
    try:
        await channel.send(ServiceRequest("HEAD", "", (service.root(endpoint),)))
    except (Forbidden, AuthenticationFailed):  # Ceph answers 401 to a role that it does not accept.
        return frozenset()
    document = await info(service, endpoint, channel)
    # Only a document that was read can rule temporary URLs out.
    has_tempurl = document is None or (
        "tempurl" in document and set(_METHODS) <= set(document["tempurl"].get("methods", _METHODS))
    )
    return frozenset(["account", "tempurl"] if has_tempurl else ["account"])


async def info(service: ServiceInfo, endpoint: str, channel: Channel) -> Json | None:
    """The document at `/info`. None if it cannot be read, as when the operator hides it."""

    async def is_hidden() -> bool:
        return True

    url = service.version_documents(endpoint)[0] + "info"
    try:
        reply = await channel.send(ServiceRequest("GET", "/info", (url,), prove_gone=is_hidden))
    except CloudError:
        return None
    return reply.json if isinstance(reply.json, dict) and "swift" in reply.json else None
