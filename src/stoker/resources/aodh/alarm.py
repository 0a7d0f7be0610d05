"""The base class of alarms. Aodh replaces an alarm whole, so every write sends all fields."""

import re
from collections.abc import Iterable, Set
from typing import ClassVar
from urllib.parse import parse_qs, quote_plus, urlsplit

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Peer
from stoker.model.resource import LAST_READ, Context
from stoker.model.values import Properties, Value
from stoker.resources.bodies import compact, in_template_form
from stoker.resources.compare import satisfies
from stoker.resources.named import NamedType

_STATES = ("alarm", "ok", "insufficient_data")
_SETTINGS = ("description", "enabled", "repeat_actions", "severity", "time_constraints")
_ACTIONS = tuple(f"{state}_actions" for state in _STATES)
_COMMON = {*_SETTINGS, *_ACTIONS, *(f"{state}_queues" for state in _STATES)}
_TRUST = re.compile(r"(?<=://)\w+(:delete)?@")
"""Aodh inserts its own trust ID into an action URL that asks for a trust."""
_NO_HOST = re.compile(r"^([\w+]+:)(?!//)")
"""Aodh may drop the slashes of a URL that has no host."""
_QUEUE = "trust+zaqar://?queue_name="


def _actions(properties: Properties, state: str) -> list[str]:
    urls = [str(url) for url in properties.get(f"{state}_actions") or () if url]
    queues = properties.get(f"{state}_queues") or ()
    return urls + [_QUEUE + quote_plus(queue) for queue in queues]


def _queue_of(url: str) -> str:
    return parse_qs(urlsplit(url).query)["queue_name"][0]


def _is_webhook(url: str) -> bool:
    return "http" in url.partition(":")[0]


def _unsigned(urls: list[str]) -> list[str]:
    """The URLs without their queries, because a webhook's query holds its secret."""
    return [url.partition("?")[0] if _is_webhook(url) else url for url in urls]


def _held_actions(found: Json, name: str) -> list[str]:
    return [_NO_HOST.sub(r"\1//", _TRUST.sub("", url)) for url in found.get(name) or ()]


class Alarm(NamedType):
    collection = Collection("alarming", "/alarms", None, None, id_key="alarm_id")
    kind: ClassVar[str]
    """Aodh's name for the type."""
    reported_exactly = {"time_constraints"}

    def native(self, properties: Properties) -> Properties:
        """The properties under Aodh's names."""
        return properties

    def rule(self, properties: Properties) -> Json:
        own = {self.fields.get(k, k): v for k, v in properties.items() if k not in _COMMON}
        if isinstance(query := own.get("query"), list):
            own["query"] = [compact(condition) for condition in query]
        return compact(own)

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        for name in _ACTIONS:
            actions = properties.get(name)
            for action in actions if isinstance(actions, list) else ():
                if isinstance(action, str) and action and "://" not in action:
                    advice = "For a scaling policy, give {get_attr: [POLICY, alarm_url]}."
                    yield PropertyIssue("an action has to be a URL", name, advice)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return properties

    def body(self, properties: Properties) -> Json:
        properties = self.native(properties)
        body = compact({name: properties.get(name) for name in _SETTINGS})
        if not body.get("description"):  # Aodh generates one.
            body.pop("description", None)
        body["time_constraints"] = [
            compact(constraint) for constraint in body.get("time_constraints", ())
        ]
        body |= {f"{state}_actions": _actions(properties, state) for state in _STATES}
        return body | {"type": self.kind, f"{self.kind}_rule": self.rule(properties)}

    async def named(self, ctx: Context, name: str) -> list[Json]:
        query = {"q.field": "name", "q.op": "eq", "q.value": name}
        return [
            alarm for alarm in await ctx.cloud.list(self.collection, query) if alarm["name"] == name
        ]

    async def attribute(self, ctx: Context, name: str) -> Value:
        found = await self.current(ctx)
        return found | {key: _unsigned(_held_actions(found, key)) for key in _ACTIONS}

    def from_native(self, native: Properties) -> Properties:
        """The inverse of `native`."""
        return native

    def from_rule(self, rule: Json) -> Properties:
        """The inverse of `rule`."""
        names = {field: name for name, field in self.fields.items()}
        return {names.get(field, field): value for field, value in rule.items()}

    def properties_of(self, found: Json) -> Properties:
        native = {name: found[name] for name in _SETTINGS if name in found}
        native |= self.from_rule(found.get(f"{self.kind}_rule") or {})
        for state in _STATES:
            urls = _unsigned(_held_actions(found, f"{state}_actions"))
            queues = {url: _queue_of(url) for url in urls if url.startswith(_QUEUE)}
            if f"{state}_queues" in self.schema.properties:
                native[f"{state}_queues"] = list(queues.values())
                urls = [url for url in urls if url not in queues]
            native[f"{state}_actions"] = urls
        schemas = self.schema.properties
        return {
            name: in_template_form(schemas[name], value)
            for name, value in self.from_native(native).items()
            if name in schemas
        }

    def wanted(self, ctx: Context) -> Properties:
        return self.properties_of(self._request_body(ctx))

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if (field := self.fields.get(name, name)) not in _ACTIONS:
            return super().matches(ctx, name, wanted, actual)
        # The observed URLs lack their secrets, which have to match too.
        urls = _held_actions(ctx.memo[LAST_READ], field), self._request_body(ctx)[field]
        held, given = ({url for url in side if _is_webhook(url)} for side in urls)
        return held == given and satisfies(actual, wanted)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        found = await self.current(ctx, fresh=True)
        await self.put(
            ctx, self._request_body(ctx) | {key: found[key] for key in ("name", "state")}
        )

    async def suspend(self, ctx: Context) -> None:
        ctx.data["suspended"] = True
        await self.update(ctx, set())

    async def resume(self, ctx: Context) -> None:
        ctx.data.pop("suspended", None)
        await self.update(ctx, set())

    def _request_body(self, ctx: Context) -> Json:
        return self.body(ctx.properties) | ({"enabled": False} if "suspended" in ctx.data else {})
