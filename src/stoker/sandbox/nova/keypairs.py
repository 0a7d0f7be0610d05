"""Key pairs, which belong to a user and are known by name."""

import base64
import binascii
import hashlib
import re
from typing import Any

from stoker.sandbox.core import Identity, Json, Reply, Request, Row, World
from stoker.sandbox.nova import quotas
from stoker.sandbox.nova.api import service
from stoker.sandbox.nova_style import PRECISE_TIME, fault, read_body, require_admin, since, text

_ALL = "/v2.1/os-keypairs"
_PLACEHOLDER_KEY = (
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
)


def _fingerprint(public_key: str, type: str) -> str:
    words = public_key.split()
    try:
        if type == "x509":
            blob = base64.b64decode(public_key.split("-----")[2])
        else:
            blob = base64.b64decode(words[1], validate=True)
            if not blob[4:].startswith(words[0].encode()):
                raise binascii.Error
    except (IndexError, ValueError):
        raise fault(400, "Keypair data is invalid: failed to generate fingerprint") from None
    return hashlib.md5(blob, usedforsecurity=False).digest().hex(":")


def _add(world: World, user_id: str, name: str, public_key: str, type: str = "ssh") -> Row:
    return world["keypair"].put(
        {
            "id": f"{user_id}/{name}",
            "name": name,
            "user_id": user_id,
            "type": type,
            "public_key": public_key,
            "fingerprint": _fingerprint(public_key, type),
            "created_at": world.timestamp(PRECISE_TIME),
        }
    )


@service.seed
def seed(world: World) -> None:
    for project in ("demo", "alt_demo"):
        assume_keypair(world, world.member(project), "default")


@service.assumes("keypair")
def assume_keypair(world: World, caller: Identity, name: str, **_hints: Any) -> str:
    if f"{caller.user_id}/{name}" not in world["keypair"]:
        _add(world, caller.user_id, name, _PLACEHOLDER_KEY)
    return name


def _user(request: Request, named: str | None) -> str:
    if not named or not since(request, 10) or named == request.caller.user_id:
        return request.caller.user_id
    require_admin(request, "os_compute_api:os-keypairs:show")
    return named


def _view(request: Request, row: Row, *more: str) -> Json:
    fields = ("name", "public_key", "fingerprint", *more, *(("type",) * since(request, 2)))
    return {"keypair": {name: row[name] for name in fields}}


def _keypair(request: Request, name: str) -> Row:
    user_id = _user(request, request.param("user_id"))
    row = request.world["keypair"].get(f"{user_id}/{name}")
    if row is None:
        raise fault(404, f"Keypair {name} not found for user {user_id}")
    return row


@service.route("POST", _ALL)
def create_keypair(request: Request) -> Reply:
    world = request.world
    required = ["name", *(["public_key"] * since(request, 92))]
    optional = ["public_key", *(["type"] * since(request, 2)), *(["user_id"] * since(request, 10))]
    body = read_body(request, "keypair", required, optional)
    name, user_id = text("name", body["name"], 1), _user(request, body.get("user_id"))
    if not re.fullmatch(r"[\w @.-]+" if since(request, 92) else r"[\w -]+", name, re.ASCII):
        raise fault(400, "Keypair data is invalid: Keypair name contains unsafe characters")
    limit = quotas.limits_of(world, request.caller.project_id)["key_pairs"]
    if 0 <= limit <= world["keypair"].count("user_id", user_id):
        raise fault(403, "Quota exceeded, too many key pairs.")
    if f"{user_id}/{name}" in world["keypair"]:
        raise fault(409, f"Key pair '{name}' already exists.")
    row = _add(
        world, user_id, name, body.get("public_key", _PLACEHOLDER_KEY), body.get("type", "ssh")
    )
    shown = _view(request, row, "user_id")
    if "public_key" not in body:
        shown["keypair"]["private_key"] = "The sandbox makes no private keys."
    return Reply(201 if since(request, 2) else 200, shown)


@service.route("GET", _ALL)
def list_keypairs(request: Request) -> Json:
    rows = request.world["keypair"].where(user_id=_user(request, request.param("user_id")))
    return {"keypairs": [_view(request, row) for row in rows]}


@service.route("GET", _ALL + "/{name}")
def show_keypair(request: Request, name: str) -> Json:
    shown = _view(request, _keypair(request, name), "user_id", "created_at")
    return {"keypair": shown["keypair"] | {"id": 1, "deleted": False}}


@service.route("DELETE", _ALL + "/{name}")
def delete_keypair(request: Request, name: str) -> Reply:
    request.world["keypair"].delete(_keypair(request, name)["id"])
    return Reply(204 if since(request, 2) else 202)
