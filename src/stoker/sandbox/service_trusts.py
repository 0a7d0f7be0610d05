"""The trusts that a service creates from a request's token, to act for the user later."""

from stoker.sandbox.core import Refusal, Request, stable_id
from stoker.sandbox.keystone.accounts import PASSWORD

_TRUSTS = "/v3/OS-TRUST/trusts"


def create_trust(request: Request, trustee: str) -> str:
    """Delegate all the token's roles to the service's user. Raises Keystone's refusal."""
    caller = request.caller
    trust = {
        "trustor_user_id": caller.user_id,
        "trustee_user_id": _service_user(request, trustee),
        "project_id": caller.project_id,
        "impersonation": True,
        "roles": [{"name": name} for name in sorted(caller.roles)],
    }
    created = request.world.call(caller, "identity", "POST", _TRUSTS, {"trust": trust})
    return str(created["trust"]["id"])


def delete_trust(request: Request, id: str) -> None:
    """Raises Keystone's refusal if the request is from a user other than the trustor."""
    try:
        request.world.call(request.caller, "identity", "DELETE", f"{_TRUSTS}/{id}")
    except Refusal as refusal:
        if refusal.reply.status != 404:
            raise


def _service_user(request: Request, name: str) -> str:
    """The user is seeded on first use."""
    world, id = request.world, stable_id(f"user/{name}")
    world.service("identity")
    if id not in world["user"]:
        user = {"id": id, "name": name, "password": PASSWORD, "domain_id": "default"}
        with world.seeding(id):
            world["user"].put(user | {"description": "", "enabled": True, "options": {}})
    return id
