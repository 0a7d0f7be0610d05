"""The base class of alarms. Aodh replaces an alarm whole, so every write sends all fields."""

import re
from collections.abc import Iterable, Set
from typing import ClassVar
from urllib.parse import urlencode

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Peer
from stoker.model.resource import Context, Difference
from stoker.model.values import Properties, Value
from stoker.resources.bodies import compact
from stoker.resources.compare import satisfies
from stoker.resources.named import NamedType

_STATES = ("alarm", "ok", "insufficient_data")
_SETTINGS = ("description", "enabled", "repeat_actions", "severity", "time_constraints")
_ACTIONS = tuple(f"{state}_actions" for state in _STATES)
_COMMON = {*_SETTINGS, *_ACTIONS, *(f"{state}_queues" for state in _STATES)}
_TRUST = re.compile(r"(?<=://)\w+:delete@")
"""Aodh inserts its own trust ID into an action URL that asks for a trust."""


def _actions(properties: Properties, state: str) -> list[str]:
    urls = [str(url) for url in properties.get(f"{state}_actions") or () if url]
    queues = properties.get(f"{state}_queues") or ()
    return urls + [f"trust+zaqar://?{urlencode({'queue_name': queue})}" for queue in queues]


def _unsigned(urls: list[str]) -> list[str]:
    """The URLs without their queries, because a webhook's query holds its secret."""
    return [url.partition("?")[0] if "http" in url.partition(":")[0] else url for url in urls]


class Alarm(NamedType):
    collection = Collection("alarming", "/alarms", None, None, id_key="alarm_id")
    kind: ClassVar[str]
    """Aodh's name for the type."""
    rewritten: ClassVar[Set[str]] = frozenset()
    """The rule fields that Aodh restricts to the project, and so cannot be compared."""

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
        return found | {key: _unsigned(self._held_actions(found, key)) for key in _ACTIONS}

    async def drift(self, ctx: Context) -> Iterable[Difference]:
        found, wanted = await self.current(ctx), self._wanted(ctx)
        key = f"{self.kind}_rule"
        pairs = {name: (wanted.get(name), found.get(name)) for name in _SETTINGS}
        for field, value in wanted[key].items():
            if field not in self.rewritten:
                pairs[field] = (value, (found.get(key) or {}).get(field))
        differences = [
            Difference(self.property_of(field), expected, actual)
            for field, (expected, actual) in pairs.items()
            if expected is not None and not satisfies(actual, expected)
        ]
        for name in _ACTIONS:
            if {*(held := self._held_actions(found, name))} != {*wanted[name]}:
                shown = _unsigned(wanted[name]), _unsigned(held)
                differences.append(Difference(self.property_of(name), *shown))
        schemas = self.schema.properties
        return [
            difference
            for difference in differences
            if difference.property in schemas and schemas[difference.property].update
        ]

    def property_of(self, field: str) -> str:
        return next((name for name, each in self.fields.items() if each == field), field)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        found = await self.current(ctx, fresh=True)
        await self.put(ctx, self._wanted(ctx) | {key: found[key] for key in ("name", "state")})

    async def suspend(self, ctx: Context) -> None:
        ctx.data["suspended"] = True
        await self.update(ctx, set())

    async def resume(self, ctx: Context) -> None:
        ctx.data.pop("suspended", None)
        await self.update(ctx, set())

    def _wanted(self, ctx: Context) -> Json:
        return self.body(ctx.properties) | ({"enabled": False} if "suspended" in ctx.data else {})

    def _held_actions(self, found: Json, name: str) -> list[str]:
        return [_TRUST.sub("", url) for url in found.get(name) or ()]
