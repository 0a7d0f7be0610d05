"""Each stack's Keystone trust, which lets it be worked on after its user's token has run out."""

import logging
from dataclasses import asdict

from stoker.cloud import Connection
from stoker.model.errors import CloudError, Forbidden, Gone, Invalid
from stoker.model.stack import StackDetail
from stoker.stacks.service.credentials import Caller, Credentials, Trust
from stoker.stacks.service.site import Site

log = logging.getLogger(__name__)

_TRUSTS = "/OS-TRUST/trusts"


def kept_in(detail: StackDetail) -> Trust | None:
    stored = detail.extras.get("trust")
    return Trust(**stored) if stored else None


def keep_in(detail: StackDetail, trust: Trust | None) -> None:
    """Webhooks run the stack's template on this, so it is its author's trust or none at all."""
    detail.extras["trust"] = asdict(trust) if trust else None


async def obtain(
    site: Site, cloud: Connection, caller: Caller, earlier: Trust | None
) -> Credentials:
    """The earlier trust if it is still this caller's, else a new one, else the token alone."""
    try:
        if earlier and await _still_stands(cloud, caller, earlier):
            return Credentials(earlier, caller.token)
        if site.can_hold_trusts:
            return Credentials(await _create(site, cloud, caller), caller.token)
    except (Forbidden, Gone, Invalid) as error:
        log.warning("no trust could be made, so the caller's token is used: %s", error.message)
    return Credentials(token=caller.token)


async def release(site: Site, trust: Trust, cloud: Connection | None) -> None:
    """Only its trustor may delete a trust, so another user's is used to delete itself."""
    path = f"{_TRUSTS}/{trust.id}"
    try:
        if cloud and cloud.user_id == trust.user_id:
            await cloud.request("identity", "DELETE", path)
        else:
            async with site.connected(Credentials(trust)) as own:
                await own.request("identity", "DELETE", path)
    except Gone:
        pass
    except CloudError as error:
        log.warning("the trust %s was not deleted: %s", trust.id, error.message)


async def _still_stands(cloud: Connection, caller: Caller, trust: Trust) -> bool:
    if (trust.user_id, trust.role_ids) != (caller.user_id, caller.role_ids):
        return False
    try:
        await cloud.request("identity", "GET", f"{_TRUSTS}/{trust.id}")
    except Gone:
        return False
    return True


async def _create(site: Site, cloud: Connection, caller: Caller) -> Trust:
    wanted = {
        "trustor_user_id": caller.user_id,
        "trustee_user_id": site.user_id,
        "project_id": caller.project_id,
        "impersonation": True,
        "roles": [{"id": id} for id in caller.role_ids],
    }
    reply = await cloud.request("identity", "POST", _TRUSTS, json={"trust": wanted})
    return Trust(reply.json["trust"]["id"], caller.user_id, caller.role_ids)
