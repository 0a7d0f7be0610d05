"""Discovers what an object store offers, whether it is Swift or Ceph's gateway."""

from stoker.cloud.channel import Channel, ServiceRequest
from stoker.cloud.services import ServiceInfo
from stoker.model.errors import AuthenticationFailed, CloudError, Forbidden


async def discover(service: ServiceInfo, endpoint: str, channel: Channel) -> frozenset[str]:
    try:
        await channel.send(ServiceRequest("HEAD", "", (service.root(endpoint),)))
    except (Forbidden, AuthenticationFailed):  # Ceph answers 401 to a role that it does not accept.
        return frozenset()
    has_tempurl = await _may_have_tempurl(service.version_documents(endpoint)[0] + "info", channel)
    return frozenset(["account", "tempurl"] if has_tempurl else ["account"])


async def _may_have_tempurl(info_url: str, channel: Channel) -> bool:
    """Operators can hide `/info`, so only a document that was read can rule the feature out."""

    async def is_hidden() -> bool:
        return True

    try:
        reply = await channel.send(
            ServiceRequest("GET", "/info", (info_url,), prove_gone=is_hidden)
        )
    except CloudError:
        return True
    if not isinstance(reply.json, dict) or "swift" not in reply.json:
        return True
    if "tempurl" not in reply.json:
        return False
    methods = reply.json["tempurl"].get("methods")
    return methods is None or {"GET", "PUT"} <= set(methods)
