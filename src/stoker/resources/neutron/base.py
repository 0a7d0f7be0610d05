"""Base classes for Neutron types: tags, `value_specs`, extensions and optional references."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import ClassVar

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker
from stoker.model.facts import Peer
from stoker.model.resource import LAST_READ, Context, Impact, ResourceType
from stoker.model.values import Properties, Value, leaves
from stoker.resources import cloud_choices
from stoker.resources.bodies import present
from stoker.resources.compare import satisfies
from stoker.resources.neutron import addons, api, extension_needs, value_specs
from stoker.resources.rest import RestType, item_path
from stoker.resources.shared_entries import merged_list, removable

UP_OR_DOWN = frozenset({"ACTIVE", "DOWN"})
"""Both are usable: an object is DOWN until something is plugged into it."""


class Networking(ResourceType):
    """Any type that Neutron implements, whether it is an object or a link."""

    service = api.NETWORK
    extension: ClassVar[str | None] = None
    """The extension that Neutron must have."""
    meaningful_blanks: ClassVar[Set[str]] = frozenset()
    """The properties for which "" is not the same as no value."""
    without_effect: ClassVar[Mapping[str, str]] = {}
    """The properties that Heat accepts and ignores, each with the reason."""

    def normalise(self, properties: Properties) -> Properties:
        # Templates pass "" for a parameter that was left empty.
        return {
            name: value if name in self.meaningful_blanks else _blanks_to_none(name, value)
            for name, value in properties.items()
        }

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        for name, reason in self.without_effect.items():
            if properties.get(name) not in (None, [], self.schema.properties[name].default):
                yield PropertyIssue(f"{name} has no effect: {reason}", name, severity="warning")
        yield from self.property_issues(properties)

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        return ()

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        if self.extension and not await ctx.cloud.supports(api.NETWORK, self.extension):
            message = f"{self.name} needs Neutron's extension {self.extension}"
            return [PropertyIssue(f"{message}, which this cloud does not have")]
        return await extension_needs.issues(self, ctx)

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        """Remove the references to `other`, if an update can do that."""
        freed = dict(properties)
        for name, value in properties.items():
            if other.reference not in leaves(value):
                continue
            schema = self.schema.properties[name]
            if not schema.update or (schema.required and schema.type != "list"):
                return None
            is_list = isinstance(value, list)
            kept = (
                [item for item in value if other.reference not in leaves(item)] if is_list else None
            )
            if schema.required and not kept:
                return None
            freed[name] = kept
        return freed


class NeutronType(Networking, RestType):
    handled_specs: ClassVar[Set[str]] = frozenset()
    """The keys of `value_specs` that the type resets by itself when they are taken out."""

    keeps_added_entries = {"tags"}

    def encode(self, name: str, value: Value) -> Json:
        if name == "value_specs":
            return dict(value)
        return {} if name == "tags" or name in self.without_effect else super().encode(name, value)

    def body(self, properties: Properties) -> Json:
        return super().body(properties) | (properties.get("value_specs") or {})

    def overridden(self, properties: Properties) -> Properties:
        specs = properties.get("value_specs")
        return value_specs.as_properties(specs, self.schema.properties, self.properties_of)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        attributes = {self.fields[name] for name in changed if name in self.fields}
        if "value_specs" in changed:
            specs = after["value_specs"]
            attributes |= set(before["value_specs"] or ())
            attributes |= set(specs if isinstance(specs, dict) else self.schema.attributes)
        return replace(super().impact(before, after, changed), attributes=attributes)

    def _properties_by_field(self) -> dict[str, str]:
        schemas = self.schema.properties
        return {self.fields.get(name, name): name for name in schemas if schemas[name].update}

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        resettable = self._properties_by_field().keys() | self.handled_specs
        removals = value_specs.removal_issues(ctx, resettable)
        return [*await super().preflight(ctx), *removals]

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        # A property applies again once `value_specs` no longer overrides it.
        names = self._properties_by_field()
        uncovered = {names[key] for key in value_specs.removed_keys(ctx) & names.keys()}
        await super().update(ctx, changed | uncovered)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed - {"value_specs"})
        specs = ctx.properties.get("value_specs") or {}
        body = {field: value for field, value in body.items() if field not in specs}
        if "value_specs" not in changed:
            return body
        return await value_specs.changed_fields(ctx, await self.current(ctx, fresh=True)) | body

    def expected(self, ctx: Context, name: str) -> Json:
        if name == "tags":
            return {"tags": ctx.properties["tags"] or []}
        specs = ctx.properties.get("value_specs") or {}
        fields = super().expected(ctx, name)
        return fields if name == "value_specs" else {k: fields[k] for k in fields if k not in specs}

    async def observe(self, ctx: Context) -> Properties:
        live = await super().observe(ctx)
        if specs := ctx.properties.get("value_specs"):
            found = await self.current(ctx)
            live["value_specs"] = {key: found[key] for key in specs if key in found}
        return live

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | present(value_specs=ctx.properties.get("value_specs"))

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name == "value_specs":  # Neutron does not show every field that it accepts.
            wanted = {key: wanted[key] for key in actual}
        elif actual is None and wanted:
            return False
        return super().matches(ctx, name, wanted, actual)

    async def has_mark_field(self, ctx: Context) -> bool:
        return await ctx.cloud.supports(api.NETWORK, extension_needs.DESCRIPTIONS)

    async def with_key(self, ctx: Context, collection: Collection, key: Json) -> list[Json]:
        # Neutron refuses unknown filters, so send only those that it always supports.
        query = {name: key[name] for name in key if name == "name" or name.endswith("_id")}
        return [
            candidate
            for candidate in await ctx.cloud.list(collection, query)
            if satisfies(candidate, key)
        ]

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        return await addons.holding(ctx.cloud, self.collection, self.object_id(ctx))

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        tags = ctx.properties.get("tags")
        if tags if changed is None else "tags" in changed:
            tags = tags or cloud_choices.defaults(ctx).get("tags")
            held = (await self.current(ctx, fresh=changed is not None)).get("tags", ())
            await self.set_tags(ctx, merged_list(held, removable(ctx, "tags", held), tags or ()))

    async def set_tags(self, ctx: Context, tags: list[str]) -> None:
        tags = list(dict.fromkeys(tags))
        path = f"{item_path(self.collection, self.object_id(ctx))}/tags"
        await ctx.cloud.request(api.NETWORK, "PUT", path, json={"tags": tags})
        if LAST_READ in ctx.memo:
            ctx.memo[LAST_READ] = ctx.memo[LAST_READ] | {"tags": tags}


def at_most_one(properties: Properties, *names: str) -> Iterator[PropertyIssue]:
    given = [name for name in names if properties.get(name)]
    if len(given) > 1:
        yield PropertyIssue(
            f"{' and '.join(given)} cannot be given together", given[-1], "keep one"
        )


def at_least_one(properties: Properties, *names: str) -> Iterator[PropertyIssue]:
    if all(properties.get(name) is None for name in names):
        yield PropertyIssue(f"one of {' and '.join(names)} is required")


def exactly_one(properties: Properties, *names: str) -> Iterator[PropertyIssue]:
    yield from at_most_one(properties, *names)
    yield from at_least_one(properties, *names)


def _blanks_to_none(name: str, value: Value) -> Value:
    if name == "value_specs":
        return value
    if isinstance(value, dict):
        return {key: _blanks_to_none(key, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_blanks_to_none(name, item) for item in value if item not in ("", None)]
    return None if value == "" else value
