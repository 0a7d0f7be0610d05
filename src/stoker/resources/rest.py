"""The base class of every type that is one object in a REST collection.

A simple type names its collection and the properties whose field names differ. The rest follows
from its schema. Each step is a method, so a type overrides only the steps in which its service
differs.

An object is created with a mark, so that it can be found after a lost reply. If the user gave no
name, the generated name is the mark. Otherwise the description holds the mark until the ID is
recorded, and is then set to the user's text. An object with no name or description is found by its
`natural_key`. On a cloud that has no descriptions, the object is created with the generated name,
and then renamed.
"""

import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, ClassVar
from urllib.parse import quote

from stoker.model.clock import now
from stoker.model.cloud import Collection, Json, Query
from stoker.model.errors import Gone, ResourceFailed
from stoker.model.instance import Intent
from stoker.model.resource import LAST_READ, Context, Health, Impact, ResourceType
from stoker.model.values import Properties, Value, same
from stoker.resources import cloud_choices
from stoker.resources.bodies import in_template_form
from stoker.resources.compare import satisfies
from stoker.resources.lookup import owner_of

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")


def item_path(collection: Collection, id: str) -> str:
    return f"{collection.path}/{quote(id, safe='')}"


def unchanged_for(found: Json) -> float:
    """The seconds since an object last changed. Most services omit the time zone."""
    since = datetime.fromisoformat(found["updated_at"] or found["created_at"])
    return max(0.0, now() - since.replace(tzinfo=since.tzinfo or UTC).timestamp())


def gone_error(what: str) -> Gone:
    return Gone(f"{what} no longer exists", hint="`stoker up` makes it again.")


def _is_plain(value: Value) -> bool:
    """Services reformat maps, lists and times, and leave some fields empty."""
    if isinstance(value, str):
        return value != "" and not _TIME.match(value)
    return isinstance(value, int | float)


class RestType(ResourceType):
    collection: ClassVar[Collection]
    fields: ClassVar[Mapping[str, str]] = {}
    """Maps a property or attribute to its API field, where the names differ."""
    unsent: ClassVar[Set[str]] = frozenset()
    """Properties that are not sent as fields. The type implements them in another way."""
    resets: ClassVar[Mapping[str, Value]] = {}
    """The value that a property has in the cloud when the template leaves it out."""
    cloud_chooses: ClassVar[Set[str]] = frozenset()
    """Properties whose default differs between clouds. Drift expects the value seen at creation."""
    reported_exactly: ClassVar[Set[str]] = frozenset()
    """The maps, lists and times that drift compares although they cannot be updated."""
    parent: ClassVar[tuple[str, Collection] | None] = None
    """The property that `where` puts in the path, and the collection of the object it names."""
    name_field: ClassVar[str | None] = "name"
    mark_field: ClassVar[str | None] = "description"
    """An updatable text field that holds the mark during creation."""
    natural_key: ClassVar[tuple[str, ...]] = ()
    """The fields that identify the object uniquely. If any are given, no mark is sent."""
    unfiltered: ClassVar[Query | None] = None
    """The query that lists every object, for a service that cannot filter by the natural key."""
    status_field: ClassVar[str] = "status"
    ready: ClassVar[Set[str]] = frozenset()
    """The statuses in which the object is usable. If empty, it is usable as soon as it exists."""
    failed: ClassVar[Set[str]] = frozenset({"ERROR"})
    lingers: ClassVar[bool] = False
    """Deletion is asynchronous: the object still exists when its DELETE is answered."""
    update_method: ClassVar[str] = "PUT"
    quota: ClassVar[str | None] = None
    """The name of the quota that each object counts against."""

    def __init_subclass__(cls) -> None:
        if "collection" in vars(cls):
            cls.service = cls.collection.service

    @property
    def noun(self) -> str:
        return (self.collection.item_key or self.name.rpartition("::")[2]).replace("_", " ")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        altered = {self.fields[name] for name in changed if name in self.fields}
        return replace(super().impact(before, after, changed), attributes=altered)

    # From properties to requests.

    def where(self, ctx: Context) -> Collection:
        """The object's collection. A child's collection has the parent's ID in its path."""
        return self.collection

    def encode(self, name: str, value: Value) -> Json:
        """The request fields for one property."""
        return {} if name in self.unsent else {self.fields.get(name, name): value}

    def body(self, properties: Properties) -> Json:
        body: Json = {}
        for name, value in properties.items():
            if value is not None and name in self.schema.properties:
                body |= self.encode(name, value)
        return body

    async def create_body(self, ctx: Context) -> Json:
        return self.body(ctx.properties)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        """The fields to send. A removed property is reset to its empty value."""
        body: Json = {}
        for name, schema in self.schema.properties.items():
            if name not in changed:
                continue
            if (value := ctx.properties.get(name)) is not None:
                body |= self.encode(name, value)
            elif name in self.resets:
                body |= self.encode(name, self.resets[name])
            elif schema.type in _EMPTY:
                body |= self.encode(name, None if schema.lookup else _EMPTY[schema.type]())
        if self.name_field in body and not body[self.name_field]:
            body[self.name_field] = ctx.generated_name
        return body

    async def send(self, ctx: Context, method: str, body: Json, id: str | None = None) -> Json:
        """Write to the collection, or to one object. Returns the object in the reply."""
        collection = self.where(ctx)
        key = collection.item_key
        reply = await ctx.cloud.request(
            collection.service,
            method,
            item_path(collection, id) if id else collection.path,
            json={key: body} if key else body,
            microversion=collection.microversion,
        )
        answer: Json = reply.json if isinstance(reply.json, dict) else {}
        return dict(answer.get(key) or {}) if key else answer

    # Marks.

    async def has_mark_field(self, ctx: Context) -> bool:
        """Whether this cloud's objects have the `mark_field`."""
        return True

    async def _name_holds_mark(self, ctx: Context, body: Json) -> bool:
        """Whether the user's name has to wait until the object's ID is recorded."""
        is_named = self.name_field is not None and bool(body.get(self.name_field))
        return is_named and not self.natural_key and not await self.has_mark_field(ctx)

    def with_mark(self, body: Json, mark: str) -> Json:
        """The create request, with the mark in it."""
        return body | {self.mark_field: mark} if self.mark_field else body

    def mark_query(self, mark: str) -> Query:
        return {self.mark_field: mark} if self.mark_field else {}

    def has_mark(self, found: Json, mark: str) -> bool:
        return self.mark_field is not None and found.get(self.mark_field) == mark

    async def remove_mark(self, ctx: Context, body: Json) -> None:
        """Remove the mark. `body` is the create request without the mark."""
        if self.mark_field:
            await self.put(ctx, {self.mark_field: body.get(self.mark_field) or ""})

    # Reading.

    def object_id(self, ctx: Context) -> str:
        assert ctx.physical_id is not None
        return ctx.physical_id

    async def read(self, ctx: Context) -> Json | None:
        """The object as it was last seen in this run, or None if it is gone."""
        if self.parent and ctx.properties[self.parent[0]] is None:
            return await self._search_parents(ctx, *self.parent)
        if LAST_READ not in ctx.memo:
            found = await ctx.cloud.get(self.where(ctx), self.object_id(ctx))
            if found is None:
                return None
            ctx.memo[LAST_READ] = found
        seen: Json = ctx.memo[LAST_READ]
        return seen

    async def _search_parents(self, ctx: Context, name: str, parents: Collection) -> Json | None:
        """Find an object of which only the ID is known, and put its parent in the properties."""
        for parent in await ctx.cloud.list(parents):
            ctx.properties[name] = parent[parents.id_key]
            if found := await self.read(ctx):
                return found
        ctx.properties[name] = None
        return None

    async def current(self, ctx: Context, *, fresh: bool = False) -> Json:
        """Like `read`, but raises `Gone` if the object does not exist."""
        if fresh:
            ctx.memo.pop(LAST_READ, None)
        if (found := await self.read(ctx)) is None:
            raise gone_error(f"{self.noun} {ctx.physical_id}")
        return found

    async def attribute(self, ctx: Context, name: str) -> Value:
        found = await self.current(ctx)
        if name == "show":
            return found
        return found[name] if name in found else found.get(self.fields.get(name, name))

    async def health(self, ctx: Context) -> Health:
        if (found := await self.read(ctx)) is None:
            return Health.MISSING
        return Health.BROKEN if found.get(self.status_field) in self.failed else Health.HEALTHY

    def expected(self, ctx: Context, name: str) -> Json:
        """The fields that a property requires of the object.

        Values that the cloud chooses are omitted.
        """
        if (value := ctx.properties.get(name)) is not None:
            return self.encode(name, value) if value or name != self.name_field else {}
        return self.encode(name, self.resets[name]) if name in self.resets else {}

    def decode(self, name: str, found: Json) -> Properties:
        """The inverse of `encode`: one property, if `found` has its fields."""
        field = self.fields.get(name, name)
        if name in self.unsent or field not in found:
            return {}
        return {name: in_template_form(self.schema.properties[name], found[field])}

    def properties_of(self, found: Json) -> Properties:
        properties: Properties = {}
        for name, schema in self.schema.properties.items():
            if not (schema.renamed_to or schema.secret):
                properties |= self.decode(name, found)
        return properties

    async def observe(self, ctx: Context) -> Properties:
        live = self.properties_of(await self.current(ctx))
        return live | {self.parent[0]: ctx.properties[self.parent[0]]} if self.parent else live

    def wanted(self, ctx: Context) -> Properties:
        wanted, chosen = {}, cloud_choices.recorded(ctx)
        for name, schema in self.schema.properties.items():
            is_left_out = cloud_choices.is_left_out(ctx, name)
            if schema.renamed_to or schema.secret:
                continue
            if name in chosen and (is_left_out or not schema.update):
                wanted[name] = chosen[name]
            elif not (is_left_out and name in self.cloud_chooses):
                # Encoding and decoding a value gives it the form in which it is observed.
                wanted |= self.decode(name, self.expected(ctx, name))
        return wanted

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if satisfies(actual, wanted):
            return True
        if self.schema.properties[name].update or name in self.reported_exactly:
            return False
        is_comparable = _is_plain(wanted) and _is_plain(actual)
        return not is_comparable or str(actual).lower() == str(wanted).lower()

    async def record_cloud_choices(self, ctx: Context, names: Iterable[str]) -> None:
        """Record the values of these properties that the cloud, and not the template, has set."""
        live, wanted = self.properties_of(await self.current(ctx)), self.wanted(ctx)
        chosen = {}
        for name in live.keys() & names:
            differs = name in wanted and not self.matches(ctx, name, wanted[name], live[name])
            if cloud_choices.is_left_out(ctx, name):
                is_chosen = differs or name in self.cloud_chooses
            else:
                is_chosen = differs and not self.schema.properties[name].update
            if is_chosen and name not in self.labels:
                chosen[name] = live[name]
        cloud_choices.record(ctx, chosen)

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        return {(self.collection.service, self.quota): 1} if self.quota else {}

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        hint, collection = intent.hint, self._collection_of(ctx, intent)
        if intent.natural:
            try:
                found = await self.with_key(ctx, collection, hint["key"])
            except Gone:  # It was deleted with its parent.
                return []
        else:
            # The template may have gained or lost a name between two attempts, so try both marks.
            mark = _mark(ctx)
            found = []
            if self.name_field:
                listed = await ctx.cloud.list(collection, {self.name_field: hint["name"]})
                found += [
                    candidate
                    for candidate in listed
                    if candidate.get(self.name_field) == hint["name"]
                ]
            if self.has_mark(self.with_mark({}, mark), mark) and await self.has_mark_field(ctx):
                listed = await ctx.cloud.list(collection, self.mark_query(mark))
                found += [candidate for candidate in listed if self.has_mark(candidate, mark)]
        own = (candidate for candidate in found if owner_of(candidate) in (None, hint["project"]))
        return list(dict.fromkeys(str(candidate[collection.id_key]) for candidate in own))

    async def with_key(self, ctx: Context, collection: Collection, key: Json) -> list[Json]:
        """The objects that have this natural key."""
        if self.unfiltered is not None:
            listed = await ctx.cloud.list(collection, self.unfiltered)
            return [
                candidate
                for candidate in listed
                if all(candidate[field] == key[field] for field in key)
            ]
        query = {field: value for field, value in key.items() if isinstance(value, str) and value}
        return [
            candidate
            for candidate in await ctx.cloud.list(collection, query)
            if satisfies(candidate, key)
        ]

    # Writing.

    async def create(self, ctx: Context) -> None:
        body = await self.create_body(ctx)
        await self.make(ctx, body)
        if self.has_mark(await self.settle(ctx), _mark(ctx)):
            await self.remove_mark(ctx, body)
        elif self.name_field and await self._name_holds_mark(ctx, body):
            await self.put(ctx, {self.name_field: body[self.name_field]})
        await self.record_cloud_choices(ctx, self.schema.properties)
        await self.follow_up(ctx, None)

    async def make(self, ctx: Context, body: Json) -> str:
        """Send the create request, exactly once."""
        collection = self.where(ctx)
        hint: Json = {
            "path": collection.path,
            "name": ctx.generated_name,
            "project": owner_of(body) or ctx.cloud.project_id,
        }
        unnamed = self.name_field is not None and not body.get(self.name_field)
        unnamed = unnamed or await self._name_holds_mark(ctx, body)
        if self.name_field and unnamed:
            body = body | {self.name_field: ctx.generated_name}
        if self.natural_key:
            hint["key"] = {field: body.get(field) for field in self.natural_key}
        elif not unnamed:
            body = self.with_mark(body, _mark(ctx))

        async def send(intent: Intent) -> str:
            made = ctx.memo[LAST_READ] = await self.send(ctx, "POST", body)
            return str(made[collection.id_key])

        return await ctx.make(send, hint=hint, natural=bool(self.natural_key))

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        """Send further requests, such as for tags. `changed` is None after a create."""

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        body, defaults = await self.update_body(ctx, changed), cloud_choices.defaults(ctx)
        for name in changed & defaults.keys():
            body |= self.encode(name, defaults[name])
        if body := await self._without_needless_undoing(ctx, changed, body):
            await self.put(ctx, body)
        if unrecorded := changed & self.cloud_chooses:
            await self.record_cloud_choices(ctx, unrecorded)
        await self.follow_up(ctx, changed)

    async def _without_needless_undoing(self, ctx: Context, changed: Set[str], body: Json) -> Json:
        """Omit the fields that a failed update did not change, since the same refusal may recur."""
        undone = {
            self.fields.get(name, name)
            for name in changed - ctx.repairs
            if same(ctx.before.get(name), ctx.properties.get(name))
        }
        if undone.isdisjoint(body):
            return body
        found = await self.current(ctx, fresh=True)
        if self.ready and found.get(self.status_field) not in self.ready:
            return body  # The failed update may still take effect.
        unchanged = {
            field for field in undone & found.keys() if same(found[field], body.get(field))
        }
        return {field: value for field, value in body.items() if field not in unchanged}

    async def put(self, ctx: Context, body: Json) -> Json:
        """Change some fields, and wait until the object is usable again."""
        ctx.memo.pop(LAST_READ, None)
        answer = await self.send(ctx, self.update_method, body, self.object_id(ctx))
        if self.where(ctx).id_key in answer:
            ctx.memo[LAST_READ] = answer
        return await self.settle(ctx)

    def is_usable(self, found: Json) -> bool:
        """Raises `ResourceFailed` if the object can never become usable."""
        status = found.get(self.status_field)
        if status in self.failed:
            id = found[self.collection.id_key]
            raise ResourceFailed(f"{self.noun} {id} went to {status}{self.fault(found)}")
        return not self.ready or status in self.ready

    def fault(self, found: Json) -> str:
        """The object's failure reason, worded to end an error message."""
        return ""

    async def settle(self, ctx: Context) -> Json:
        """Wait until the object is usable. Sends no request if it was usable when last read."""
        found = await self.current(ctx)
        if self.is_usable(found):
            return found
        id = self.object_id(ctx)
        awaited = f"{self.noun} {id} to be ready"
        ctx.waiting(awaited)
        del ctx.memo[LAST_READ]
        latest = await ctx.cloud.watch(
            self.where(ctx), id, lambda seen: seen is None or self.is_usable(seen), awaited
        )
        if latest is None:
            raise ResourceFailed(f"{self.noun} {id} was deleted before it became ready")
        ctx.memo[LAST_READ] = latest
        return latest

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id:
            await self.remove(ctx, self.where(ctx), self.object_id(ctx))
        ctx.memo.pop(LAST_READ, None)

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        await self.remove(ctx, self._collection_of(ctx, intent), id)

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        """Delete one object, and return when the cloud says that it is gone."""
        with suppress(Gone):
            path = item_path(collection, id)
            await ctx.cloud.request(
                collection.service, "DELETE", path, microversion=collection.microversion
            )
            if self.lingers:
                awaited = f"{self.noun} {id} to be deleted"
                ctx.waiting(awaited)
                await ctx.cloud.watch(collection, id, self.is_deleted, awaited)

    def is_deleted(self, found: Json | None) -> bool:
        """Raises `ResourceFailed` if the deletion has failed."""
        return found is None

    def _collection_of(self, ctx: Context, intent: Intent) -> Collection:
        return replace(self.where(ctx), path=intent.hint["path"])


_EMPTY: dict[str, Any] = {"string": str, "list": list, "map": dict}


def _mark(ctx: Context) -> str:
    return f"stoker:{ctx.mark}"
