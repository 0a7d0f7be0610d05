"""Issuing, validating and revoking tokens."""

import math
from typing import Any

from stoker.sandbox.core import Json, Reply, Request, Row, World
from stoker.sandbox.keystone import accounts, tokens
from stoker.sandbox.keystone.api import error, forbidden, not_found, service


@service.route("POST", "/v3/auth/tokens", public=True)
def create_token(request: Request) -> Reply:
    world = request.world
    auth = _part(request.json, "auth")
    identity = _part(auth, "identity")
    methods = identity.get("methods")
    if not isinstance(methods, list) or not methods:
        raise error(400, "Invalid input for field identity: 'methods' is a required property.")
    if methods[0] == "password":
        claims = _by_password(world, _part(identity, "password"))
    elif methods[0] == "token":
        claims = _by_token(world, _part(identity, "token"))
    elif methods[0] == "application_credential":
        if auth.get("scope"):
            raise error(401, "Application credentials cannot request a scope.")
        claims = _by_credential(world, _part(identity, "application_credential"))
    else:
        raise error(401, "Attempted to authenticate with an unsupported method.")
    if "roles" not in claims:
        claims |= _scope(world, claims, auth.get("scope"))
    expires = min(claims.pop("expires", math.inf), world.now + world.settings.token_lifetime)
    claims["roles"] = [{"id": role["id"], "name": role["name"]} for role in claims["roles"]]
    token = tokens.issue(world, claims | {"methods": methods}, expires)
    if not tokens.find(world, token["id"]):
        raise tokens.unauthorized(world)
    return _reply(request, 201, token)


@service.route("GET", "/v3/auth/tokens")
@service.route("HEAD", "/v3/auth/tokens")
def validate_token(request: Request) -> Reply:
    return _reply(request, 200, _subject(request, "validate_token"))


@service.route("DELETE", "/v3/auth/tokens")
def revoke_token(request: Request) -> None:
    request.world["_token"].delete(_subject(request, "revoke_token")["id"])


@service.route("GET", "/v3/auth/catalog")
def show_catalog(request: Request) -> Json:
    if not request.caller.project_id:
        raise error(403, "A project-scoped token is required to produce a service catalog.")
    return {"catalog": tokens.catalog(request.world, request.caller.project_id)}


def _reply(request: Request, status: int, token: Row) -> Reply:
    body = tokens.document(request.world, token, with_catalog="nocatalog" not in request.query)
    return Reply(status, body, {"x-subject-token": token["id"]})


def _subject(request: Request, action: str) -> Row:
    token = tokens.find(request.world, request.headers.get("x-subject-token"))
    if token is None:
        raise error(404, "Could not recognize Fernet token")
    # A trust's token belongs to the trustee, even if it acts as the trustor.
    trust = request.world["trust"].get(token.get("trust_id"))
    owner = trust["trustee_user_id"] if trust else token["user_id"]
    if owner != request.caller.user_id and not request.caller.roles & {"admin", "service"}:
        raise forbidden(action)
    return token


def _part(body: Any, name: str) -> Json:
    part = body.get(name) if isinstance(body, dict) else None
    if not isinstance(part, dict):
        raise error(400, f"Expecting to find {name} in the request body.")
    return part


def _named(world: World, kind: str, reference: Json) -> Row:
    """The enabled user, project or domain that is given by ID, or by name and domain."""
    if reference.get("id"):
        row = world[kind].get(reference["id"])
    elif kind == "domain":
        row = world[kind].first(name=reference.get("name"))
    else:
        domain = _named(world, "domain", _part(reference, "domain"))
        row = world[kind].first(name=reference.get("name"), domain_id=domain["id"])
    if row is None or not row["enabled"]:
        raise tokens.unauthorized(world)
    return row


def _by_password(world: World, given: Json) -> Json:
    reference = _part(given, "user")
    user = _named(world, "user", reference)
    if not user.get("password") or reference.get("password") != user["password"]:
        raise tokens.unauthorized(world)
    return {"user_id": user["id"]}


def _by_token(world: World, given: Json) -> Json:
    token = tokens.find(world, given.get("id"))
    if token is None:
        raise error(404, "Could not recognize Fernet token")
    if "trust_id" in token:
        raise error(403, "Using OAuth-scoped or trust-scoped token to create another token.")
    return {"user_id": token["user_id"], "expires": token["expires"]}


def _by_credential(world: World, given: Json) -> Json:
    table = world["application_credential"]
    if given.get("id"):
        credential = table.get(given["id"])
    else:
        user = _named(world, "user", _part(given, "user"))
        credential = table.first(name=given.get("name"), user_id=user["id"])
    if credential is None:
        raise not_found("Application Credential", given.get("id") or given.get("name"))
    expires = credential["expires"] or math.inf
    if given.get("secret") != credential["secret"] or expires <= world.now:
        raise tokens.unauthorized(world)
    return {
        "user_id": credential["user_id"],
        "project_id": credential["project_id"],
        "application_credential_id": credential["id"],
        "roles": accounts.with_implied(world, [role["id"] for role in credential["roles"]]),
        "expires": expires,
    }


def _scope(world: World, claims: Json, scope: Any) -> Json:
    user_id = claims["user_id"]
    if not isinstance(scope, dict) or not scope:
        default = world["user"][user_id].get("default_project_id")
        roles = accounts.roles_of(world, user_id, default) if default and not scope else []
        return {"project_id": default, "roles": roles} if roles else {"roles": []}
    if "OS-TRUST:trust" in scope:
        return _trust_scope(world, claims, _part(scope, "OS-TRUST:trust").get("id"))
    kind = "domain" if "domain" in scope else "project"
    target = _named(world, kind, _part(scope, kind))
    roles = accounts.roles_of(world, user_id, target["id"])
    if not roles:
        raise tokens.unauthorized(world)
    return {f"{kind}_id": target["id"], "roles": roles}


def _trust_scope(world: World, claims: Json, trust_id: object) -> Json:
    trust = world["trust"].get(trust_id)
    if trust is None or (trust["expires"] or math.inf) <= world.now or trust["remaining_uses"] == 0:
        raise tokens.unauthorized(world)
    if trust["trustee_user_id"] != claims["user_id"]:
        raise error(403, "You are not authorized to perform the requested action.")
    trustor_roles = accounts.roles_of(world, trust["trustor_user_id"], trust["project_id"])
    delegated = [role["id"] for role in trust["roles"]]
    if not set(delegated) <= {role["id"] for role in trustor_roles}:
        raise error(403, "Trustee has no delegated roles.")
    if trust["remaining_uses"]:
        world["trust"].update(trust["id"], remaining_uses=trust["remaining_uses"] - 1)
    return {
        "user_id": trust["trustor_user_id" if trust["impersonation"] else "trustee_user_id"],
        "project_id": trust["project_id"],
        "trust_id": trust["id"],
        "roles": accounts.with_implied(world, delegated),
        "expires": min(claims.get("expires", math.inf), trust["expires"] or math.inf),
    }
