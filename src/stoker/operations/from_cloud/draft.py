"""A resource on its way into the template, and the placeholders that its properties may hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stoker.model.cloud import Cloud
from stoker.model.resource import ResourceType
from stoker.model.schema import Property
from stoker.model.values import Properties, Value, same
from stoker.operations.from_cloud.project import Project
from stoker.sweep.kinds import VOLUME_ATTACHMENT, Item


@dataclass(slots=True, eq=False)
class Draft:
    item: Item
    type: ResourceType
    observed: Properties
    """As the type observed the object, with the defaults."""
    properties: Properties
    """With IDs and placeholders, which `references` replaces."""
    data: dict[str, Value] = field(default_factory=dict)
    """The private data that the type would have recorded when it created the object."""
    lacks: list[str] = field(default_factory=list)
    """A phrase for each setting that could not be read or expressed."""
    depends_on: list[Item] = field(default_factory=list)

    @property
    def physical_id(self) -> str:
        is_attachment = self.item.kind == VOLUME_ATTACHMENT
        return str(self.observed["volume_id"]) if is_attachment else self.item.id

    def drop(self, *names: str) -> None:
        for name in names:
            self.properties.pop(name, None)


@dataclass(frozen=True, slots=True)
class Drafts:
    """All the drafts of an import, with the project that they come from."""

    cloud: Cloud
    project: Project
    by_item: dict[Item, Draft]
    excluded: Mapping[Item, str]

    def of(self, kind: str) -> list[Draft]:
        return [draft for item, draft in self.by_item.items() if item.kind == kind]

    def get(self, kind: str, id: str | None) -> Draft | None:
        item = self.project.get(kind, id)
        return self.by_item.get(item) if item else None


@dataclass(frozen=True, slots=True)
class Reference:
    """An object's ID, in a place where the schema does not say that it is one."""

    kind: str
    """The lookup kind."""
    id: str
    attribute: str | None = None


@dataclass(frozen=True, slots=True)
class Address:
    """An IP address, which becomes an attribute of the resource that has the address."""

    address: str
    network_id: str | None = None
    stays_text: bool = False
    """The resource that has the address cannot be created first."""


@dataclass(frozen=True, slots=True)
class Parameter:
    """A value that goes in the environment. Equal parameters are declared once."""

    name: str
    description: str
    value: Value
    hidden: bool = False

    def __hash__(self) -> int:
        return hash((self.name, str(self.value)))


class Call(dict[str, Value]):
    """A call of a template function, as opposed to a map that holds the user's text."""


def without_defaults(
    values: Properties, schemas: Mapping[str, Property], resets: Properties
) -> Properties:
    kept = {}
    for name, schema in schemas.items():
        value = _pruned(values.get(name), schema)
        is_default = same(value, schema.default) or same(value, resets.get(name))
        if value not in (None, "", [], {}) and not is_default:
            kept[name] = value
    return kept


def _pruned(value: Value, schema: Property) -> Value:
    if schema.items and isinstance(value, list):
        return [_pruned(entry, schema.items) for entry in value]
    if schema.keys and isinstance(value, dict):
        return without_defaults(value, schema.keys, {})
    return value
