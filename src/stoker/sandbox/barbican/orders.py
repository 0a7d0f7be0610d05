"""Orders for generated keys. The keys have the right shape, and are of no use for cryptography."""

import base64

from stoker.sandbox.barbican.api import BarbicanCollection, service
from stoker.sandbox.barbican.containers import CONTAINERS
from stoker.sandbox.barbican.secrets import BINARY, DESCRIBED_BY, SECRETS, stored
from stoker.sandbox.core import Json, Request, Row, World

_CONTENT_TYPES = [
    "text/plain",
    "text/plain;charset=utf-8",
    "text/plain; charset=utf-8",
    BINARY,
    "application/pkcs8",
]
_ALGORITHMS = {"key": ("aes", "des", "3des", "hmacsha256"), "asymmetric": ("rsa", "dsa")}


def _details(world: World, row: Row) -> Json:
    details = {"type": row["type"], "meta": row["meta"], **row.get("error", {})}
    for kind in (SECRETS, CONTAINERS):
        if id := row.get(f"{kind.noun}_id"):
            details[f"{kind.noun}_ref"] = kind.url(world, id)
    return details


ORDERS = BarbicanCollection("order", "secret_order", "Order not found.", _details)
ORDERS.serve()


@service.route("POST", "/v1/orders", status=202)
def create_order(request: Request) -> Json:
    world, given = request.world, ORDERS.read_body(request)
    kind, meta = given.get("type"), given.get("meta")
    if kind not in _ALGORITHMS:
        raise ORDERS.invalid("type", f"{kind!r} is not one of {list(_ALGORITHMS)}")
    for name in ("algorithm", "bit_length"):
        if not isinstance(meta, dict) or not meta.get(name):
            raise ORDERS.invalid("meta", f"'{name}' is required field for {kind} type order")
    meta = {"name": None, **given["meta"]}
    if meta["bit_length"] % 8:
        raise ORDERS.invalid("bit_length", "Must be a positive integer that is a multiple of 8")
    if meta.get("payload_content_type") not in (None, "", *_CONTENT_TYPES):
        problem = f"payload_content_type is not one of {_CONTENT_TYPES}"
        raise ORDERS.invalid("payload_content_type", problem)
    meta["expiration"] = ORDERS.expiration(world, meta.get("expiration"))
    order = {"type": kind, "meta": meta, "status": "PENDING"}
    id = ORDERS.add(world, request.caller.project_id, request.caller.user_id, order)
    world.later(1.0, fill_order, id=id, fails=world.should_fail)
    return {"order_ref": ORDERS.url(world, id)}


@service.transition
def fill_order(world: World, id: str, fails: bool) -> None:
    orders = world[ORDERS.table]
    order = orders.get(id)
    if order is None:
        return
    meta, owner = order["meta"], (order["project_id"], order["creator_id"])

    def add_secret(secret_type: str, payload: bytes) -> str:
        fields = {name: meta.get(name) for name in DESCRIBED_BY} | stored(payload, BINARY)
        return SECRETS.add(world, *owner, fields | {"secret_type": secret_type})

    noise = bytes.fromhex(world.new_hex() * 64)[: meta["bit_length"] // 8]
    if fails or meta["algorithm"].lower() not in _ALGORITHMS[order["type"]]:
        reason = "Process TypeOrder issue seen - Secret generate supported plugin not found.."
        orders.update(
            id, status="ERROR", error={"error_status_code": "400", "error_reason": reason}
        )
    elif order["type"] == "key":
        orders.update(id, status="ACTIVE", secret_id=add_secret("symmetric", noise))
    else:
        secrets = [
            {"name": f"{half}_key", "id": add_secret(half, _armoured(half, noise))}
            for half in ("public", "private")
        ]
        if phrase := meta.get("passphrase"):
            phrase_id = add_secret("passphrase", phrase.encode())
            secrets.append({"name": "private_key_passphrase", "id": phrase_id})
        container = {"name": meta["name"], "type": "rsa", "secrets": secrets}
        orders.update(id, status="ACTIVE", container_id=CONTAINERS.add(world, *owner, container))


def _armoured(half: str, key: bytes) -> bytes:
    label, text = f"{half.upper()} KEY", base64.encodebytes(key).decode()
    return f"-----BEGIN {label}-----\n{text}-----END {label}-----\n".encode()
