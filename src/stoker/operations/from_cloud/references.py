"""Replaces the IDs, addresses and placeholders in drafts with calls of template functions.

An imported object becomes `get_resource` or `get_attr`. Any other object becomes a parameter.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from stoker.engine.graph import Edge, Graph
from stoker.model.schema import Property
from stoker.model.values import Properties, Value
from stoker.operations.from_cloud.draft import Address, Call, Draft, Drafts, Parameter, Reference
from stoker.operations.from_cloud.kinds import LINKS
from stoker.operations.from_cloud.names import UniqueNames, slug
from stoker.operations.from_cloud.networking import pin_address, sorted_addresses
from stoker.resources.compare import is_within
from stoker.sweep.kinds import Item
from stoker.template import VERSIONS

_FUNCTIONS = {name for v in VERSIONS for name in v.function_names}
_ANY = Property()


@dataclass(frozen=True, slots=True)
class _Holder:
    """A resource that has an IP address, and the path of that address in its attributes."""

    draft: Draft
    network_id: str
    path: tuple[str | int, ...]


class Linker:
    def __init__(self, drafts: Drafts, names: Mapping[Item, str]) -> None:
        self._names = names
        self._drafts = sorted(drafts.by_item.values(), key=lambda draft: names[draft.item])
        # Containers have names for IDs, and no property refers to a container.
        unreferenced = {*LINKS, "container"}
        self._by_id = {d.item.id: d for d in self._drafts if d.item.kind not in unreferenced}
        self._holders: dict[str, list[_Holder]] = defaultdict(list)
        self._ranges: dict[str | None, list[str]] = defaultdict(list)
        for subnet in drafts.project.inventory.of("subnet"):
            self._ranges[subnet.body["network_id"]].append(subnet.body["cidr"])
        self._placeholders: dict[Draft, list[Value]] = {}
        for draft in self._drafts:
            for address, holder in _addresses_of(draft):
                self._holders[address].append(holder)
            self._placeholders[draft] = []
            self._mapped(draft, self._placeholders[draft].append)
        self._cyclic = self._cyclic_addresses()
        self._pin_addresses(drafts)
        self.parameters: dict[Parameter, str] = {}
        """The name of each parameter, after `link`."""

    def outside(self) -> dict[Reference, list[Draft]]:
        """The objects that are not imported, each with the drafts that refer to it."""
        users = defaultdict(list)
        for draft, placeholders in self._placeholders.items():
            for each in dict.fromkeys(placeholders):
                if isinstance(each, Reference) and each.id not in self._by_id:
                    users[each].append(draft)
        return users

    def link(self, outside: Mapping[Reference, Parameter]) -> dict[Draft, Properties]:
        used = (
            outside.get(each, each)
            for placeholders in self._placeholders.values()
            for each in placeholders
        )
        parameters = [*dict.fromkeys(each for each in used if isinstance(each, Parameter))]
        names = UniqueNames().take([parameter.name for parameter in parameters])
        self.parameters = dict(zip(parameters, names, strict=True))

        def call(draft: Draft, placeholder: Value) -> Value:
            placeholder = outside.get(placeholder, placeholder)
            if isinstance(placeholder, Parameter):
                return Call(get_param=self.parameters[placeholder])
            if isinstance(placeholder, Reference):
                name = self._names[self._by_id[placeholder.id].item]
                attribute = placeholder.attribute
                return Call(get_attr=[name, attribute]) if attribute else Call(get_resource=name)
            holder = self._holder(placeholder)
            if holder is None or self._stays_text(draft, placeholder, holder):
                return placeholder.address
            return Call(get_attr=[self._names[holder.draft.item], *holder.path])

        return {draft: self._mapped(draft, partial(call, draft)) for draft in self._drafts}

    def _holder(self, address: Address) -> _Holder | None:
        """None if no resource has the address, or if several networks have it."""
        fitting = self._holders.get(address.address, [])
        ranges = self._ranges[address.network_id]
        # The ranges of another project's network are not listed, so it counts as having any.
        is_local = not ranges or any(is_within(address.address, cidr) for cidr in ranges)
        if address.network_id and is_local:
            fitting = [holder for holder in fitting if holder.network_id == address.network_id]
        return fitting[0] if len(fitting) == 1 else None

    def _pin_addresses(self, drafts: Drafts) -> None:
        """An address that stays as text must be the same in a copy."""
        for draft, placeholders in self._placeholders.items():
            for address in (each for each in placeholders if isinstance(each, Address)):
                holder = self._holder(address)
                if holder and self._stays_text(draft, address, holder):
                    pin_address(drafts, holder.draft, address.address)

    def _stays_text(self, draft: Draft, address: Address, holder: _Holder) -> bool:
        return address.stays_text or holder.draft is draft or (draft, holder.draft) in self._cyclic

    def _cyclic_addresses(self) -> set[tuple[Draft, Draft]]:
        """Two ports may allow each other's address. One of the two then stays as text."""
        graph, edges = Graph[Draft](), []
        for draft, placeholders in self._placeholders.items():
            for each in placeholders:
                if isinstance(each, Reference) and each.id in self._by_id:
                    graph.link(draft, self._by_id[each.id], "")
                elif isinstance(each, Address) and (holder := self._holder(each)):
                    edges += [] if each.stays_text else [Edge(draft, holder.draft, "")]
        return {(edge.node, edge.needs) for edge in graph.link_where_possible(edges)}

    def _mapped(self, draft: Draft, convert: Callable[[Value], Value]) -> Properties:
        """The draft's properties, with each placeholder converted."""

        def visit(key: str, value: Value, schema: Property) -> Value:
            if schema.lookup and isinstance(value, str):
                value = Reference(schema.lookup, value)
            elif type(value) is dict and len(value) == 1 and value.keys() <= _FUNCTIONS:
                # A template would call such a map, but never evaluates a parameter's value.
                value = Parameter(f"{self._names[draft.item]}_{slug(key)}", f"The {key}", value)
            elif key == "metadata" and isinstance(value, dict):  # Guests read addresses there.
                value = {k: Address(v) if v in self._holders else v for k, v in value.items()}
            if isinstance(value, Reference | Address | Parameter):
                return convert(value)
            if isinstance(value, list):
                return [visit(key, entry, schema.items or _ANY) for entry in value]
            if isinstance(value, dict):
                keys = value if schema.keys else sorted(value)
                inner = schema.keys or {}
                return type(value)({k: visit(k, value[k], inner.get(k, _ANY)) for k in keys})
            return value

        schemas = draft.type.schema.properties
        order = sorted(schemas, key=lambda name: _rank(name, schemas[name]))
        return {
            n: visit(n, draft.properties[n], schemas[n]) for n in order if n in draft.properties
        }


def _rank(name: str, schema: Property) -> int:
    """The name, then the objects that the resource is built on, and labels last."""
    if name in ("value_specs", "metadata", "tags"):
        return 3
    return 0 if name in ("name", "description") else 1 if schema.lookup else 2


def _addresses_of(draft: Draft) -> Iterator[tuple[str, _Holder]]:
    kind, body = draft.item.kind, draft.item.body
    if kind == "floating IP":
        path = ("floating_ip_address",)
        yield body["floating_ip_address"], _Holder(draft, body["floating_network_id"], path)
    elif kind == "load balancer" and not draft.depends_on:
        yield body["vip_address"], _Holder(draft, body["vip_network_id"], ("vip_address",))
    elif kind == "port":
        # The attribute has the order of the property, which tells addresses apart by subnet.
        per_subnet = Counter(held["subnet_id"] for held in body["fixed_ips"])
        is_ordered = "fixed_ips" in draft.properties or len(body["fixed_ips"]) == 1
        for index, held in enumerate(sorted_addresses(body)) if is_ordered else ():
            if per_subnet[held["subnet_id"]] == 1:
                holder = _Holder(draft, body["network_id"], ("fixed_ips", index, "ip_address"))
                yield held["ip_address"], holder
