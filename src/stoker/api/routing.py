"""Route tables. As in Heat, a path is decoded before it is matched, encoded slashes included."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

from stoker.service.errors import ApiError

Role: TypeAlias = Literal["reader", "member", "admin"]
Handler: TypeAlias = Callable[..., object]
"""Takes the call, and the path's parts by name. It returns a `Reply`, or data to send as JSON."""
H = TypeVar("H", bound=Handler)

PROJECT = "/v1/{project}"
STACK = PROJECT + "/stacks/{stack_name}/{stack_id}"
RESOURCE = STACK + "/resources/{resource_name}"

_PART = re.compile(r"\{(\w+)(?::([^}]+))?\}")


@dataclass(frozen=True, slots=True)
class Route:
    methods: list[str]
    name: str
    """The path, with the parts left as names. Logs and metrics use it."""
    pattern: re.Pattern[str]
    handler: Handler
    role: Role | None
    """By default, a reader may GET and a member may do the rest."""

    def role_for(self, method: str) -> Role:
        return self.role or ("reader" if method == "GET" else "member")


class Routes:
    """The first route that matches is taken."""

    def __init__(self, *tables: "Routes") -> None:
        self.all: list[Route] = [route for table in tables for route in table.all]

    def on(self, methods: str, path: str, role: Role | None = None) -> Callable[[H], H]:
        """A part is written `{name}` or `{name:regex}`."""
        pattern = _PART.sub(lambda part: f"(?P<{part[1]}>{part[2] or '[^/]+'})", path)
        name = _PART.sub(r"{\1}", path)

        def add(handler: H) -> H:
            self.all.append(Route(methods.split(), name, re.compile(f"{pattern}/?"), handler, role))
            return handler

        return add

    def match(self, method: str, path: str) -> tuple[Route, dict[str, str]]:
        path_exists = False
        for route in self.all:
            if matched := route.pattern.fullmatch(path):
                if method in route.methods:
                    return route, matched.groupdict()
                path_exists = True
        if path_exists:
            raise ApiError("HTTPMethodNotAllowed", f"{method} is not allowed on this resource.")
        raise ApiError("HTTPNotFound", "The resource could not be found.")
