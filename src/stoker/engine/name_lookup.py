"""Turns the names in properties into IDs.

A name is resolved once and its ID is stored, so uploading an image again changes nothing. The name
of one of the stack's own resources counts as a reference to that resource.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Ambiguous, Forbidden, NotFound
from stoker.model.resource import ResourceType
from stoker.model.schema import Property
from stoker.model.values import Properties, Secret, Unknown, Value, reveal

Name: TypeAlias = tuple[str | None, str, str]
"""Region, kind and name."""
NameIndex: TypeAlias = Mapping[Name, tuple[str, Value]]
"""By name, the path and reference of the stack's resource that has that name."""


def declared_name(type: ResourceType, properties: Properties, region: str | None) -> Name | None:
    """The name by which other resources can refer to this resource, if it has such a name."""
    if type.named_as is None:
        return None
    kind, name = type.named_as[0], reveal(properties.get(type.named_as[1]))
    return (region, kind, name) if isinstance(name, str) and name else None


def as_named(
    type: ResourceType, properties: Properties, resolved_names: Mapping[str, str]
) -> Properties:
    """The properties with the names that the template gave, in place of their IDs."""
    names = {
        (key.partition(":")[0], id): key.partition(":")[2] for key, id in resolved_names.items()
    }
    schemas = type.schema.properties
    return {
        key: _substitute(value, schemas[key], names) if names and key in schemas else value
        for key, value in properties.items()
    }


class NameResolver:
    def __init__(self, session: Session, name_index: NameIndex) -> None:
        self.name_index = dict(name_index)
        self.users: dict[Name, dict[str, None]] = {}
        """The paths that use each name, except those that have a stored ID for it."""
        self._session = session
        self._naming: dict[str, dict[str, Property]] = {}

    async def resolve(self, node: Node, resolved_names: Mapping[str, str]) -> list[Diagnostic]:
        """Set `properties` and `resolved_names`. A name that cannot be resolved becomes Unknown."""
        assert node.resolved
        properties, ids, problems = dict(node.resolved.properties), {}, []
        node.resolved_names = {}
        for key, schema in self._properties_with_names(node.type).items():
            for kind, name in names_in(properties.get(key), schema):
                try:
                    ids[kind, name] = await self._resolve(node, resolved_names, kind, name)
                except (NotFound, Ambiguous, Forbidden) as error:
                    ids[kind, name] = Unknown(f"{kind} lookup")
                    position = node.definition.locate(key)
                    problems.append(
                        Diagnostic(
                            "error",
                            error.message,
                            position,
                            error.hint,
                            node.path,
                            code=error.diagnostic_code,
                        )
                    )
            properties[key] = _substitute(properties.get(key), schema, ids)
        node.properties = properties
        return problems

    async def _resolve(
        self, node: Node, resolved_names: Mapping[str, str], kind: str, name: str
    ) -> Value:
        session, key, region = self._session, f"{kind}:{name}", node.scope.region
        if session.inventory.has_object(kind, name) and (region, kind, name) not in self.name_index:
            return name
        if key in resolved_names:
            node.resolved_names[key] = resolved_names[key]
            return resolved_names[key]
        self.users.setdefault((region, kind, name), {})[node.path] = None
        path, reference = self.name_index.get((region, kind, name), (node.path, None))
        if path != node.path:
            return reference
        node.resolved_names[key] = await session.lookup(region, kind, name)
        return node.resolved_names[key]

    def _properties_with_names(self, type: ResourceType) -> dict[str, Property]:
        if type.name not in self._naming:
            schemas = type.schema.properties.items()
            self._naming[type.name] = {key: schema for key, schema in schemas if _has_names(schema)}
        return self._naming[type.name]


def _has_names(schema: Property) -> bool:
    inner = [schema.items] if schema.items else (schema.keys or {}).values()
    return bool(schema.lookup) or any(map(_has_names, inner))


def names_in(value: Value, schema: Property) -> Iterator[tuple[str, str]]:
    if isinstance(value, Secret):
        yield from names_in(value.value, schema)
    elif isinstance(value, list):
        for item in value:
            yield from names_in(item, schema.items or schema)
    elif isinstance(value, dict):
        for key, inner in (schema.keys or {}).items():
            yield from names_in(value.get(key), inner)
    elif schema.lookup and isinstance(value, str) and value:
        yield schema.lookup, value


def _substitute(value: Value, schema: Property, ids: Mapping[tuple[str, str], Value]) -> Value:
    if isinstance(value, Secret):
        return Secret(_substitute(value.value, schema, ids))
    if isinstance(value, list):
        return [_substitute(item, schema.items or schema, ids) for item in value]
    if isinstance(value, dict) and (keys := schema.keys):
        return {k: _substitute(v, keys[k], ids) if k in keys else v for k, v in value.items()}
    if schema.lookup and isinstance(value, str):
        return ids.get((schema.lookup, value), value)
    return value
