"""A request, as a service's handlers see it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from stoker.sandbox.core.http import NOBODY, Identity, Json
from stoker.sandbox.core.world import World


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
    caller: Identity = NOBODY
    notes: Json = field(default_factory=dict)  # From middleware, such as the microversion.
    from_client: bool = False  # False for a call from inside the sandbox.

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
