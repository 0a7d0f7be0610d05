"""Barbican's errors, and the code that secrets, containers and orders share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, Service, World, is_uuid

TIME = "%Y-%m-%dT%H:%M:%S"

_DEFAULT_LIMIT, _MAX_LIMIT = 10, 100


def error(status: int, description: str) -> Refusal:
    body = {"code": status, "title": HTTPStatus(status).phrase, "description": description}
    return Refusal(status, body)


service = Service("key-manager", error=lambda status, text: error(status, text * (status == 400)))


@service.route("GET", "/", public=True)
def list_versions(request: Request) -> Reply:
    links = [{"rel": "self", "href": f"{request.root}/v1/"}]
    return Reply(300, {"versions": {"values": [{"id": "v1", "status": "stable", "links": links}]}})


@service.route("GET", "/v1/quotas")
def show_quotas(request: Request) -> Json:
    unlimited = dict.fromkeys(("secrets", "orders", "containers", "consumers", "cas"), -1)
    return {"quotas": request.world.copied("key-manager quotas", unlimited)}


@dataclass(frozen=True)
class BarbicanCollection:
    """A collection whose objects are identified by URL. `details` gives their specific fields."""

    noun: str
    table: str
    missing: str
    details: Callable[[World, Row], Json]

    def serve(self) -> None:
        service.route("GET", f"/v1/{self.noun}s")(self.list)
        service.route("GET", f"/v1/{self.noun}s/{{id}}")(self.get)
        service.route("DELETE", f"/v1/{self.noun}s/{{id}}")(self.delete)

    def url(self, world: World, id: str) -> str:
        return f"{world.url(service.type)}/v1/{self.noun}s/{id}"

    def invalid(self, name: str, problem: str) -> Refusal:
        schema = f"Provided object does not match schema '{self.noun.title()}'"
        return error(400, f"{schema}: {problem}. Invalid property: '{name}'")

    def read_body(self, request: Request) -> Json:
        if not isinstance(request.json, dict):
            raise error(400, "Malformed JSON")
        if len(str(request.json.get("name") or "")) > 255:
            raise self.invalid("name", "the name is too long")
        return request.json

    def expiration(self, world: World, given: Any) -> str | None:
        if not given:
            return None
        try:
            moment = datetime.fromisoformat(given)
        except (TypeError, ValueError):
            raise self.invalid("expiration", "Invalid date for 'expiration'") from None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if seconds <= world.now:
            raise self.invalid("expiration", "'expiration' is before current time")
        return world.timestamp(TIME, at=seconds)

    def add(self, world: World, project_id: str, creator_id: str, fields: Json) -> str:
        now = world.timestamp(TIME)
        row = {"id": world.new_id(), "status": "ACTIVE", "created": now, "updated": now, **fields}
        world[self.table].put(row | {"project_id": project_id, "creator_id": creator_id})
        return str(row["id"])

    def created(self, request: Request, fields: Json) -> Json:
        id = self.add(request.world, request.caller.project_id, request.caller.user_id, fields)
        return {f"{self.noun}_ref": self.url(request.world, id)}

    def find(self, request: Request, id: str) -> Row:
        if not is_uuid(id):
            raise error(404, f"Not Found. Provided {self.noun} id is invalid.")
        row = request.world[self.table].get(id)
        if row is None or _has_expired(request.world, row):
            raise error(404, self.missing)
        if row["project_id"] != request.caller.project_id:
            advice = "please review your user/project privileges"
            raise error(403, f"{self.noun.title()} retrieval attempt not allowed - {advice}")
        return row

    def show(self, world: World, row: Row) -> Json:
        common = {name: row[name] for name in ("created", "updated", "status", "creator_id")}
        return common | self.details(world, row) | {f"{self.noun}_ref": self.url(world, row["id"])}

    def get(self, request: Request, id: str) -> Json:
        return self.show(request.world, self.find(request, id))

    def delete(self, request: Request, id: str) -> None:
        request.world[self.table].delete(self.find(request, id)["id"])

    def list(self, request: Request) -> Json:
        """The name is a pattern for SQL's LIKE."""
        world, name = request.world, request.param("name")
        pattern = (name or "%").translate({ord("%"): "*", ord("_"): "?", ord("["): "[[]"}).lower()
        rows = [
            row
            for row in world[self.table].where(project_id=request.caller.project_id)
            if fnmatchcase((row.get("name") or "").lower(), pattern)
            and not _has_expired(world, row)
        ]
        offset = _number(request, "offset", 0)
        limit = min(_number(request, "limit", _DEFAULT_LIMIT) or 1, _MAX_LIMIT)
        shown = [self.show(world, row) for row in rows[offset : offset + limit]]
        body: Json = {f"{self.noun}s": shown, "total": len(rows)}
        if offset + limit < len(rows):
            query = {"limit": limit, "offset": offset + limit} | ({"name": name} if name else {})
            body["next"] = f"{request.root}{request.path}?{urlencode(query)}"
        return body


def _has_expired(world: World, row: Row) -> bool:
    return bool(row.get("expiration") and row["expiration"] <= world.timestamp(TIME))


def _number(request: Request, name: str, default: int) -> int:
    text = request.param(name) or ""
    return int(text) if text.isdigit() else default
