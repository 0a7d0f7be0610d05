"""Requests, replies and refusals, as a service's handlers see them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stoker.sandbox.core.world import World

Json = dict[str, Any]


@dataclass(frozen=True)
class Identity:
    """Whom a token speaks for. The project is "" when the token has no project scope."""

    user_id: str
    project_id: str
    roles: frozenset[str]
    token: str = ""

    @property
    def is_admin(self) -> bool:
        return "admin" in self.roles


NOBODY = Identity("", "", frozenset())


@dataclass
class Reply:
    """The body is bytes, None, or anything else to be sent as JSON."""

    status: int = 200
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)

    def encode(self) -> tuple[int, dict[str, str], bytes]:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.body is None or isinstance(self.body, bytes):
            return self.status, headers, self.body or b""
        headers.setdefault("content-type", "application/json")
        return self.status, headers, json.dumps(self.body).encode()


class Refusal(Exception):
    """An error reply. Raising it undoes all that the request has changed."""

    def __init__(self, status: int, body: Any = None, headers: Mapping[str, str] = {}) -> None:
        super().__init__(status, body)
        self.status = status
        self.body = body
        self.reply = Reply(status, body, dict(headers))


def bare_error(status: int, _message: str = "") -> Refusal:
    """What a proxy answers: HTML that says nothing about any object."""
    page = f"<html><body><h1>{status} {HTTPStatus(status).phrase}</h1></body></html>"
    return Refusal(status, page.encode(), {"content-type": "text/html"})


@dataclass
class Request:
    world: World
    service: str
    method: str
    path: str  # From the service's root, still percent-encoded.
    root: str  # The service's root URL as the client wrote it, for links.
    query: dict[str, list[str]] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)  # Names are lower-case.
    body: bytes = b""
    who: Identity = NOBODY
    notes: Json = field(default_factory=dict)  # From middleware, such as the microversion.

    def param(self, name: str, default: str | None = None) -> str | None:
        return self.query[name][-1] if name in self.query else default

    @cached_property
    def json(self) -> Any:
        """The parsed body, or None if there is none."""
        try:
            return json.loads(self.body) if self.body else None
        except (ValueError, RecursionError):
            service = self.world.service(self.service)
            raise service.error(400, "Malformed JSON in request body.") from None
