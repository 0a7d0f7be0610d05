"""Secrets and their payloads."""

import base64

from stoker.sandbox.barbican.api import BarbicanCollection, error, service
from stoker.sandbox.core import Json, Reply, Request, Row, World

BINARY = "application/octet-stream"
DESCRIBED_BY = ("name", "algorithm", "bit_length", "mode", "expiration")

_TYPES = ("symmetric", "public", "private", "passphrase", "certificate", "opaque")


def _details(_world: World, row: Row) -> Json:
    details = {name: row.get(name) for name in (*DESCRIBED_BY, "secret_type")}
    return details | (
        {"content_types": {"default": row["content_type"]}} if "payload" in row else {}
    )


SECRETS = BarbicanCollection("secret", "secret", "Secret not found.", _details)
SECRETS.serve()


def stored(payload: bytes, content_type: str) -> Json:
    return {"payload": base64.b64encode(payload).decode(), "content_type": content_type}


@service.route("POST", "/v1/secrets", status=201)
def create_secret(request: Request) -> Json:
    given = SECRETS.read_body(request)
    secret = {name: given.get(name) for name in DESCRIBED_BY}
    secret["expiration"] = SECRETS.expiration(request.world, given.get("expiration"))
    secret["secret_type"] = given.get("secret_type", "opaque")
    if secret["secret_type"] not in _TYPES:
        raise SECRETS.invalid("secret_type", f"{secret['secret_type']!r} is not one of {_TYPES}")
    if given.get("bit_length") is not None and given["bit_length"] < 1:
        raise SECRETS.invalid("bit_length", f"{given['bit_length']} is less than the minimum of 1")
    if "payload" in given:
        secret |= _payload(given)
    elif "payload_content_type" in given:
        raise SECRETS.invalid("payload", "payload must be provided when its content type is")
    return SECRETS.created(request, secret)


@service.route("PUT", "/v1/secrets/{id}")
def put_payload(request: Request, id: str) -> None:
    content_type = request.headers.get("content-type", "")
    if content_type not in ("text/plain", BINARY):
        raise error(415, f"Content-Type of '{content_type}' is not supported for PUT.")
    if "payload" in SECRETS.find(request, id):
        raise error(409, "Secret already has data, cannot modify it.")
    request.world[SECRETS.table].update(id, stored(request.body, content_type))


@service.route("GET", "/v1/secrets/{id}/payload")
def show_payload(request: Request, id: str) -> Reply:
    secret = SECRETS.find(request, id)
    if "payload" not in secret:
        raise error(404, "Not Found. Sorry but your secret has no payload.")
    if request.headers.get("accept", "*/*") not in ("*/*", "text/plain", BINARY):
        raise error(406, "Secret payload retrieval issue seen - Wrong payload content-type.")
    return Reply(200, base64.b64decode(secret["payload"]), {"content-type": secret["content_type"]})


def _payload(given: Json) -> Json:
    text, content_type = str(given["payload"] or "").strip(), given.get("payload_content_type")
    encoding = given.get("payload_content_encoding")
    if not text:
        raise SECRETS.invalid("payload", "If 'payload' specified, must be non empty")
    if content_type not in ("text/plain", BINARY):
        problem = "If 'payload' is supplied, 'payload_content_type' must also be supplied."
        raise SECRETS.invalid("payload_content_type", problem)
    if encoding != ("base64" if content_type == BINARY else None):
        problem = f"payload_content_encoding does not suit {content_type}"
        raise SECRETS.invalid("payload_content_encoding", problem)
    try:
        return stored(base64.b64decode(text) if encoding else text.encode(), content_type)
    except ValueError:
        raise SECRETS.invalid("payload", "Invalid payload for payload_content_encoding") from None
