"""The request that a route receives, and the response that it returns."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from stoker.model.values import Value
from stoker.service.errors import bad_request

if TYPE_CHECKING:
    from stoker.service.app import ServiceApp
    from stoker.service.credentials import Caller
    from stoker.service.guests import GuestKey, Guests

_MAX_DEPTH = 100
_MAX_FIELDS = 2000
_FORM_PATHS = ("/v1", "/v1/")
_TYPE_NAMES: dict[type, str] = {str: "a string", dict: "a map", list: "a list"}
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class ApiResponse:
    status: int = 200
    body: bytes = b""
    content_type: str = "application/json"
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, data: Value, status: int = 200, **headers: str) -> "ApiResponse":
        return cls(status, json.dumps(data, default=str).encode(), headers=headers)


ACCEPTED = ApiResponse(202, content_type="text/plain")
NO_CONTENT = ApiResponse(204, content_type="text/plain")


class QueryParams:
    """A query string or a form. Names may repeat."""

    def __init__(self, *encoded: str) -> None:
        try:
            self.pairs = [
                pair
                for text in encoded
                for pair in parse_qsl(text, keep_blank_values=True, max_num_fields=_MAX_FIELDS)
            ]
        except ValueError:
            raise bad_request(f"A request has at most {_MAX_FIELDS:,} parameters.") from None
        self.last = dict(self.pairs)

    def get(self, name: str) -> str | None:
        return self.last.get(name) or None

    def all(self, *names: str) -> list[str]:
        return [value for name, value in self.pairs if name in names and value]

    def flag(self, name: str, default: bool = False) -> bool:
        given = self.get(name)
        return default if given is None else boolean(name, given)

    def count(self, name: str) -> int | None:
        given = self.get(name)
        return None if given is None else count(name, given)


@dataclass(kw_only=True)
class ApiRequest:
    method: str
    origin: str
    """Scheme, host and any prefix, as the client knows them."""
    target: str
    """The path and query as they were sent."""
    headers: Mapping[str, str]
    body: bytes = b""

    @cached_property
    def query(self) -> QueryParams:
        return QueryParams(self.target.partition("?")[2])

    @cached_property
    def form(self) -> QueryParams:
        """The query, and the body if that is a form."""
        is_form = self.headers.get("Content-Type", "").startswith("application/x-www-form")
        posted = is_form and self.method == "POST" and self.target.partition("?")[0] in _FORM_PATHS
        text = self.body.decode(errors="replace") if posted else ""
        return QueryParams(self.target.partition("?")[2], text)

    @cached_property
    def document(self) -> "JsonBody":
        try:
            data = json.loads(self.body) if self.body.strip() else {}
        except (ValueError, RecursionError) as error:
            raise bad_request(f"The request's body is not JSON: {error}") from None
        if not isinstance(data, dict | None):
            raise bad_request("The request's body must be a JSON object.")
        return JsonBody(storable(data or {}))


@dataclass(frozen=True, slots=True)
class UserCall:
    """A request from an authenticated user."""

    request: ApiRequest
    app: "ServiceApp"
    caller: "Caller"


@dataclass(frozen=True, slots=True)
class GuestCall:
    """A request from a guest, with the key that it presented."""

    request: ApiRequest
    guests: "Guests"
    key: "GuestKey"


class JsonBody(dict[str, Value]):
    """A JSON object whose keys are read by type. A null counts as absent."""

    def typed(self, name: str, *kinds: type) -> Any:
        value = self.get(name)
        if value is not None and not isinstance(value, kinds):
            raise bad_request(f"{name} must be {' or '.join(_TYPE_NAMES[kind] for kind in kinds)}.")
        return value

    def strings(self, name: str) -> list[str]:
        values = self.typed(name, list) or []
        if not all(isinstance(each, str) for each in values):
            raise bad_request(f"{name} must be a list of strings.")
        return list(values)


def boolean(name: str, value: Value) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise bad_request(
            f'Unrecognized value "{str(value)[:80]}" for "{name}", acceptable values are: '
            "true, false."
        )
    return str(value).lower() == "true"


def count(name: str, value: Value) -> int:
    if not re.fullmatch("[0-9]{1,9}", str(value)):
        raise bad_request(f"Only integer is acceptable by '{name}', from 0 to 999999999.")
    return int(value)


def storable(data: Value) -> Value:
    """Refuse JSON that could not be stored and read back as it is."""
    level = [data]
    for _ in range(_MAX_DEPTH):
        maps = [each for each in level if isinstance(each, dict)]
        keys = [key for each in maps for key in each]
        texts = [*keys, *(each for each in level if isinstance(each, str))]
        if any(key.startswith("\0") for key in keys) or any(map(_SURROGATE.search, texts)):
            raise bad_request("The request's body holds text that is not valid Unicode.")
        if not all(math.isfinite(each) for each in level if isinstance(each, float)):
            raise bad_request("The request's body holds a number that is not finite.")
        level = [item for each in level if isinstance(each, list) for item in each]
        level += [item for each in maps for item in each.values()]
        if not level:
            return data
    raise bad_request(f"The request's body is nested more than {_MAX_DEPTH} deep.")
