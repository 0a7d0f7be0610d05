"""The caller's identity, replies, and error replies (`Refusal`)."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Identity:
    """The user and scope of a token. `project_id` is "" if the token has no project scope."""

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
    """An error reply. Raising it undoes all of the request's changes."""

    def __init__(self, status: int, body: Any = None, headers: Mapping[str, str] = {}) -> None:
        super().__init__(status, body)
        self.status = status
        self.body = body
        self.reply = Reply(status, body, dict(headers))


def bare_error(status: int, _message: str = "") -> Refusal:
    """A proxy's error page: HTML that names no cloud object."""
    page = f"<html><body><h1>{status} {HTTPStatus(status).phrase}</h1></body></html>"
    return Refusal(status, page.encode(), {"content-type": "text/html"})
