"""Trusts and application credentials, which delegate a user's roles."""

from datetime import UTC, datetime
from typing import Any

from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.keystone import accounts
from stoker.sandbox.keystone.api import TIME, error, forbidden, not_found, service

_TRUSTS = "/v3/OS-TRUST/trusts"
_CREDENTIALS = "/v3/users/{user_id}/application_credentials"
_MOST_REDELEGATIONS = 3


@service.route("POST", _TRUSTS, status=201)
def create_trust(request: Request) -> Json:
    world = request.world
    given = _given(request, "trust", "trustor_user_id", "trustee_user_id", "impersonation")
    if given["trustor_user_id"] != request.caller.user_id:
        raise forbidden("create_trust")
    _refuse_delegated(request)
    if given["trustee_user_id"] not in world["user"]:
        raise not_found("user", given["trustee_user_id"])
    if not given.get("project_id") or not given.get("roles"):
        raise error(403, "At least one role should be specified")
    trust = {
        # Keystone stores unknown fields and returns them.
        **{key: value for key, value in given.items() if key != "allow_redelegation"},
        "id": world.new_hex(),
        "trustor_user_id": given["trustor_user_id"],
        "trustee_user_id": given["trustee_user_id"],
        "impersonation": given["impersonation"],
        "project_id": given["project_id"],
        "roles": _delegated_roles(request, given["project_id"], given["roles"]),
        "remaining_uses": given.get("remaining_uses"),
        **_expiry(request, given.get("expires_at")),
    }
    trust |= _redelegation(request, trust, allowed=bool(given.get("allow_redelegation")))
    return {"trust": _view(world["trust"].put(trust))}


@service.route("GET", _TRUSTS)
def list_trusts(request: Request) -> Json:
    wanted = {k: v[-1] for k, v in request.query.items() if k.endswith("_user_id")}
    if request.caller.user_id not in wanted.values() and not request.caller.is_admin:
        raise forbidden("list_trusts")
    _refuse_delegated(request)
    return {"trusts": [_view(trust) for trust in request.world["trust"].where(**wanted)]}


@service.route("GET", _TRUSTS + "/{id}")
def show_trust(request: Request, id: str) -> Json:
    return {"trust": _view(_trust(request, id, "get_trust", "trustor", "trustee"))}


@service.route("DELETE", _TRUSTS + "/{id}")
def delete_trust(request: Request, id: str) -> None:
    _trust(request, id, "delete_trust", "trustor")
    _delete_with_redelegated(request.world, id)


@service.route("POST", _CREDENTIALS, status=201)
def create_credential(request: Request, user_id: str) -> Json:
    world, caller = request.world, request.caller
    given = _given(request, "application_credential", "name")
    if user_id != caller.user_id or not caller.project_id:
        raise forbidden("create_application_credential")
    _refuse_restricted(request)
    if world["application_credential"].first(user_id=user_id, name=given["name"]):
        raise error(409, f"Duplicate entry found with name {given['name']}.")
    roles = given.get("roles") or [{"name": name} for name in sorted(caller.roles)]
    credential = {
        "id": world.new_hex(),
        "name": given["name"],
        "description": given.get("description"),
        "user_id": user_id,
        "project_id": caller.project_id,
        "roles": _delegated_roles(request, caller.project_id, roles),
        "unrestricted": bool(given.get("unrestricted")),
        "secret": given.get("secret") or world.new_hex(),
        **_expiry(request, given.get("expires_at")),
    }
    world["application_credential"].put(credential)
    return {"application_credential": _view(credential) | {"secret": credential["secret"]}}


@service.route("GET", _CREDENTIALS)
def list_credentials(request: Request, user_id: str) -> Json:
    name = request.param("name")
    credentials = _credentials(request, user_id, "list_application_credentials")
    return {"application_credentials": [_view(c) for c in credentials if name in (None, c["name"])]}


@service.route("GET", _CREDENTIALS + "/{id}")
def show_credential(request: Request, user_id: str, id: str) -> Json:
    for credential in _credentials(request, user_id, "get_application_credential"):
        if credential["id"] == id:
            return {"application_credential": _view(credential)}
    raise not_found("Application Credential", id)


@service.route("DELETE", _CREDENTIALS + "/{id}")
def delete_credential(request: Request, user_id: str, id: str) -> None:
    show_credential(request, user_id, id)
    _refuse_restricted(request)
    request.world["application_credential"].delete(id)


def _given(request: Request, key: str, *required: str) -> Json:
    given = request.json.get(key) if isinstance(request.json, dict) else None
    for name in required:
        if not isinstance(given, dict) or name not in given:
            raise error(400, f"Invalid input for field {key}: '{name}' is a required property.")
    return dict(given or {})


def _trust(request: Request, id: str, action: str, *parties: str) -> Row:
    trust = request.world["trust"].get(id)
    if trust is None:
        raise not_found("trust", id)
    allowed = [trust[f"{party}_user_id"] for party in parties]
    if request.caller.user_id not in allowed and not request.caller.is_admin:
        raise forbidden(action)
    _refuse_delegated(request)
    return trust


def _redelegation(request: Request, trust: Json, *, allowed: bool) -> Json:
    """A trust's token creates a trust only if its own trust allows that, and grants as much."""
    token = request.world["_token"].get(request.caller.token) or {}
    parent = request.world["trust"].get(token.get("trust_id"))
    most = parent["redelegation_count"] - 1 if parent else _MOST_REDELEGATIONS
    count = trust.get("redelegation_count", most) if allowed else 0
    if not 0 <= count <= most or (parent and not _role_ids(trust) <= _role_ids(parent)):
        raise error(403, "You are not authorized to perform the requested action.")
    return {"redelegation_count": count, "redelegated_trust_id": parent["id"] if parent else None}


def _role_ids(trust: Row) -> set[str]:
    return {role["id"] for role in trust["roles"]}


def _delete_with_redelegated(world: World, id: str) -> None:
    for child in world["trust"].where(redelegated_trust_id=id):
        _delete_with_redelegated(world, child["id"])
    world["trust"].delete(id)


def _credentials(request: Request, user_id: str, action: str) -> list[Row]:
    if user_id != request.caller.user_id and not request.caller.is_admin:
        raise forbidden(action)
    return request.world["application_credential"].where(user_id=user_id)


def _credential_of(request: Request) -> Row | None:
    token = request.world["_token"].get(request.caller.token) or {}
    return request.world["application_credential"].get(token.get("application_credential_id"))


def _refuse_delegated(request: Request) -> None:
    """Not even an unrestricted application credential may manage trusts."""
    if _credential_of(request):
        raise error(403, "Delegated tokens cannot manage trusts.")


def _refuse_restricted(request: Request) -> None:
    credential = _credential_of(request)
    if credential and not credential["unrestricted"]:
        message = "Using method 'application_credential' is not allowed for managing "
        raise error(403, message + "application credentials.")


def _delegated_roles(request: Request, project_id: str, wanted: list[Json]) -> list[Json]:
    own_roles = accounts.roles_of(request.world, request.caller.user_id, project_id)
    delegated = []
    for reference in wanted:
        key = "id" if "id" in reference else "name"
        role = next((role for role in own_roles if role[key] == reference.get(key)), None)
        if role is None:
            raise not_found("role", reference.get(key))
        delegated.append({"id": role["id"], "name": role["name"]})
    return delegated


def _expiry(request: Request, text: Any) -> Json:
    if text is None:
        return {"expires": None, "expires_at": None}
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        raise error(400, "Timestamp not in expected format.") from None
    expires = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if expires <= request.world.now:
        raise error(400, "The 'expires_at' must not be before now.")
    return {"expires": expires, "expires_at": request.world.timestamp(TIME, at=expires)}


def _view(row: Row) -> Json:
    return {name: value for name, value in row.items() if name not in ("secret", "expires")}
