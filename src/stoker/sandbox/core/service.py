"""A sandbox service: its routes, seed objects, timed transitions and assumable kinds."""

from __future__ import annotations

import importlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar
from urllib.parse import parse_qs, unquote

from stoker.sandbox.core.http import Identity, Refusal, Reply, bare_error
from stoker.sandbox.core.request import Request
from stoker.sandbox.core.world import World
from stoker.sandbox.registry import BY_TYPE

F = TypeVar("F", bound=Callable[..., Any])
Middleware = Callable[[Request, Callable[[], Reply]], Reply]


@dataclass(frozen=True)
class Route:
    handler: Callable[..., Any]
    names: tuple[str, ...]
    status: int | None
    public: bool
    is_listing: bool


@dataclass
class _Node:
    children: dict[str, _Node] = field(default_factory=dict)
    routes: dict[str, Route] = field(default_factory=dict)


# Keys for "{name}" and "{name...}" segments. No literal segment can equal them.
_ONE, _REST = "/one", "/rest"


class Service:
    """`error(status, message)` builds the errors raised outside handlers: 400 and 403 to 405."""

    def __init__(self, type: str, *, error: Callable[[int, str], Refusal] = bare_error) -> None:
        self.type = type
        self.error = error
        self.seeders: list[Callable[[World], None]] = []
        self.assumers: dict[str, Callable[..., Any]] = {}
        self.transitions: dict[str, Callable[..., None]] = {}
        self._middleware: Middleware = lambda _request, proceed: proceed()
        self._root = _Node()

    def route(
        self, method: str, pattern: str, *, status: int | None = None, public: bool = False
    ) -> Callable[[F], F]:
        """Serve `handler(request, **parts)` at a pattern such as "/v1/{box}/{name...}".

        The handler returns a Reply, or JSON (200) or None (204), unless `status` says otherwise.
        A public route needs no token, but `request.caller` is set if a valid token was sent.
        """

        def register(handler: F) -> F:
            node, names = self._root, []
            for segment in filter(None, pattern.split("/")):
                if segment.startswith("{"):
                    names.append(segment.strip("{.}"))
                    segment = _REST if segment.endswith("...}") else _ONE
                node = node.children.setdefault(segment, _Node())
            is_listing = method == "GET" and not public and not pattern.endswith("}")
            node.routes[method] = Route(handler, tuple(names), status, public, is_listing)
            return handler

        return register

    def middleware(self, wrap: Middleware) -> Middleware:
        """Run `wrap(request, proceed)` around every handler."""
        self._middleware = wrap
        return wrap

    def seed(self, seeder: F) -> F:
        """Run `seeder(world)` before first use. The inventory leaves out seed objects."""
        self.seeders.append(seeder)
        return seeder

    def assumes(self, kind: str) -> Callable[[F], F]:
        """`assumer(world, caller, name_or_id, **hints)` returns a found or new object's ID."""

        def register(assumer: F) -> F:
            self.assumers[kind] = assumer
            return assumer

        return register

    def transition(self, step: F) -> F:
        """Register `step(world, **args)` for use with `World.later`.

        The sandbox file stores the names of the step and its arguments, so do not rename them.
        """
        if self.transitions.setdefault(step.__name__, step) is not step:
            raise ValueError(f"{self.type} has two transitions named {step.__name__}")
        step.service_type = self.type  # type: ignore[attr-defined]
        return step

    def match(self, method: str, path: str) -> tuple[Route, dict[str, str]]:
        segments = [unquote(segment) for segment in path.split("/")[1:]]
        matched = _find(self._root, segments, [])
        if matched is None:
            raise self.error(404, "The resource could not be found.")
        node, values = matched
        if method not in node.routes:
            raise self.error(405, f"The method {method} is not allowed for this resource.")
        route = node.routes[method]
        return route, dict(zip(route.names, values, strict=True))

    def run(self, request: Request, route: Route, parts: dict[str, str]) -> Reply:
        def proceed() -> Reply:
            result = route.handler(request, **parts)
            if isinstance(result, Reply):
                return result
            return Reply(route.status or (204 if result is None else 200), result)

        with request.world.tables.atomic():
            return self._middleware(request, proceed)

    def call(
        self,
        world: World,
        caller: Identity,
        method: str,
        path: str,
        body: Any,
        headers: Mapping[str, str],
    ) -> Any:
        """Handle a call from inside the sandbox. Callers use `World.call`, which seeds first."""
        path, _, query = path.partition("?")
        request = Request(
            world,
            self.type,
            method,
            path,
            world.url(self.type),
            parse_qs(query, keep_blank_values=True) if query else {},
            {name.lower(): value for name, value in headers.items()},
            body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode(),
            caller,
        )
        return self.run(request, *self.match(method, path)).body


@cache
def load_service(type: str) -> Service:
    """Import a service on first use, so that the sandbox starts quickly."""
    service: Service = importlib.import_module(f"stoker.sandbox.{BY_TYPE[type].name}").service
    return service


def _find(node: _Node, segments: list[str], values: list[str]) -> tuple[_Node, list[str]] | None:
    """Match a path. A literal segment wins over "{name}", which wins over "{name...}"."""
    if not segments or segments == [""]:
        return (node, values) if node.routes else None
    head, *tail = segments
    if head in node.children and (matched := _find(node.children[head], tail, values)):
        return matched
    if _ONE in node.children and (matched := _find(node.children[_ONE], tail, [*values, head])):
        return matched
    if _REST in node.children:
        return node.children[_REST], [*values, "/".join(segments)]
    return None
