"""Turns a stack and its plan into resources with effects, and applies those to a project."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from stoker.engine.inventory import plain
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.engine.tree import START, Node
from stoker.model.instance import Instance, Phase
from stoker.model.resource import Health
from stoker.model.values import Value, is_known, reveal
from stoker.preview.prediction import floating_ips, load_balancers, networks, ports, security_groups
from stoker.preview.prediction.draft import Draft, Effect, NotKnown, Resource
from stoker.preview.project import Project
from stoker.preview.reach import StackObjects
from stoker.preview.reach.addresses import STAND_IN
from stoker.preview.surroundings import Want
from stoker.resources.octavia.registration import BALANCERS

EFFECTS: dict[str, Effect] = {
    **networks.EFFECTS,
    **ports.EFFECTS,
    **security_groups.EFFECTS,
    **floating_ips.EFFECTS,
    **load_balancers.EFFECTS,
}

_ENDS = ("server", "port", "floating IP", "load balancer")
_PARENTS = {
    "port forwarding": ("floating IP", ("floating_ip",)),
    "pool member": ("pool", ("pool", "pool_id")),
}
"""For the kinds that are read through a parent: its kind, and the properties that may name it."""

Entry = tuple[Resource, Effect]


def stored_objects(session: Session, region: str | None = None) -> StackObjects:
    """The stack's objects in a region, by default the stack's own, as the state has them."""
    stack = StackObjects()
    for instance in session.inventory:
        if (effect := EFFECTS.get(instance.kind)) is None or not instance.physical_id:
            continue
        is_current = instance.phase is Phase.CURRENT
        if not is_same_region(session, instance.region, region):
            stack.unknown_ends[instance.path] = _elsewhere(instance.path, instance.region)
            continue
        ids = [instance.physical_id, *(intent.id for intent in instance.intents.values())]
        name = instance.path if is_current else f"{instance.path} (replaced)"
        stack.paths |= dict.fromkeys(filter(None, ids), name)
        if is_current and effect.kind in _ENDS:
            stack.ends[instance.path] = (effect.kind, effect.main_id(_stored(session, instance)))
    return stack


def is_same_region(session: Session, first: str | None, second: str | None) -> bool:
    """None stands for the stack's own region."""
    own = session.cloud().region
    return (first or own) == (second or own)


def regions_of(session: Session, prepared: PreparedPlan) -> list[str | None]:
    """The stack's own region, as None, and the other regions in which it has networking."""
    assert prepared.dry_run
    nodes = prepared.dry_run.nodes.values()
    regions = {node.scope.region for node in nodes if node.type.name in EFFECTS}
    regions |= {instance.region for instance in prepared.leaving if instance.kind in EFFECTS}
    return [None, *sorted(region for region in regions - {session.cloud().region} if region)]


def has_unknown_size(node: Node) -> bool:
    """Such a group has sample members, which stand for any number of them."""
    return bool(node.inner and node.inner.group and "awaits" in node.inner.group.data)


def _elsewhere(path: str, region: str | None) -> str:
    return f"{path} is in the region {region}, and only the stack's own region is modelled"


def _stored(session: Session, instance: Instance) -> Resource:
    type = session.inventory.type_of(instance)
    properties = plain(type, instance.properties)
    id = instance.physical_id or ""
    return Resource(instance.path, type, id, properties, instance, is_external=instance.external)


def _metadata(section: Value) -> dict[str, Value]:
    revealed = reveal(section)
    return revealed if isinstance(revealed, dict) else {}


class Prediction:
    """The part of a plan that concerns the networking of one region."""

    def __init__(self, session: Session, prepared: PreparedPlan, region: str | None = None) -> None:
        self._session = session
        self._region = region
        self._prepared = prepared
        self.elsewhere: dict[str, str] = {}
        """By path, why each resource of another region is not predicted."""
        self._unknown_ends: dict[str, str] = {}
        self._unknown_links: dict[str, str] = {}
        self._leaving = [
            (_stored(session, instance), EFFECTS[instance.kind])
            for instance in prepared.leaving
            if instance.kind in EFFECTS and instance.physical_id
            if not (instance.external or instance.is_no_op)
            if is_same_region(session, instance.region, region)
        ]
        self._changing: list[tuple[Node, Effect]] = []
        self._staying: list[tuple[Node, Effect]] = []
        self._sort_nodes()

    @property
    def changes_networking(self) -> bool:
        return bool(self._leaving or self._changing)

    def _sort_nodes(self) -> None:
        dry_run, selected = self._prepared.dry_run, self._prepared.selected
        assert dry_run
        for key in dry_run.graph.in_order():
            if key[0] != START:
                continue
            node, is_selected = dry_run.nodes[key[1]], selected is None or key in selected
            if node.is_scope and is_selected:
                self._note_unknown_scope(node)
            effect, decision = EFFECTS.get(node.type.name), dry_run.decisions.get(node.path)
            if effect is None or decision is None or not node.resolved:
                continue
            if not is_same_region(self._session, node.scope.region, self._region):
                self.elsewhere[node.path] = _elsewhere(node.path, node.scope.region)
            elif not is_selected or node.resolved.external_id is not None:
                self._staying.append((node, effect))
            elif self._is_new(node) or self._is_updated(node, effect):
                self._changing.append((node, effect))
            else:
                self._staying.append((node, effect))

    def _note_unknown_scope(self, node: Node) -> None:
        reason, inner = f"the resources of {node.path} are not known yet", node.inner
        if inner is None or (has_unknown_size(node) and not inner.nodes):
            self._unknown_links[node.path] = reason
        elif has_unknown_size(node):
            self._unknown_ends[node.path] = reason

    def _is_new(self, node: Node) -> bool:
        assert self._prepared.dry_run
        decision = self._prepared.dry_run.decisions[node.path]
        return decision.must_create or (decision.health is Health.MISSING and bool(decision.verb))

    def _is_updated(self, node: Node, effect: Effect) -> bool:
        """Of a server's metadata, only the list of its load balancers matters."""
        assert self._prepared.dry_run
        decision = self._prepared.dry_run.decisions[node.path]
        stored = _metadata(decision.instance.metadata if decision.instance else None)
        planned = _metadata(node.resolved and node.resolved.metadata)
        is_rebalanced = stored.get(BALANCERS) != planned.get(BALANCERS)
        return is_rebalanced or not decision.changed.isdisjoint(effect.properties)

    def _planned(self, node: Node) -> Resource:
        assert self._prepared.dry_run and node.resolved
        decision = self._prepared.dry_run.decisions[node.path]
        instance = None if self._is_new(node) else decision.instance
        known = decision.instance.physical_id if decision.instance else None
        return Resource(
            node.path,
            node.type,
            known or f"{STAND_IN}{node.path}",
            plain(node.type, node.properties or {}),
            instance,
            plain(node.type, instance.properties) if instance else {},
            decision.changed,
            _metadata(node.resolved.metadata),
        )

    def _unchanged(self) -> Iterator[Entry]:
        assert self._prepared.dry_run
        selected = self._prepared.selected
        for node, effect in self._staying:
            assert node.resolved
            is_selected = selected is None or node.first in selected
            external_id = reveal(node.resolved.external_id) if is_selected else None
            instance = node.instance if is_selected else self._session.inventory.current(node.path)
            if external_id is not None and is_known(external_id):
                properties = plain(node.type, {})
                yield (
                    Resource(node.path, node.type, external_id, properties, is_external=True),
                    effect,
                )
            elif instance and instance.physical_id and instance.kind == node.type.name:
                yield _stored(self._session, instance), effect

    def wants(self) -> Iterator[Want]:
        """The stack's own objects."""
        changing = ((self._planned(node), effect) for node, effect in self._changing)
        for resource, effect in (*self._leaving, *self._unchanged(), *changing):
            id = effect.main_id(resource)
            if id.startswith(STAND_IN) or effect.kind is None:
                continue
            if effect.kind == "server":
                yield Want("port", "device_id", id)
            elif effect.kind in _PARENTS:
                kind, names = _PARENTS[effect.kind]
                given = (resource.properties.get(name) for name in names)
                yield from (Want(kind, "id", one) for one in given if isinstance(one, str))
            else:
                yield Want(effect.kind, "id", id)

    def apply(self, project: Project) -> Draft:
        """The project after the plan. `Draft.wants` has the objects that it lacked."""
        changing = [(self._planned(node), effect) for node, effect in self._changing]
        entries = {entry[0].path: entry for entry in (*self._unchanged(), *changing)}
        stack = StackObjects(unknown_ends=self.elsewhere | self._unknown_ends)
        stack.unknown_links |= self._unknown_links
        stack.paths = self._remaining_paths(entries)
        draft = Draft(self._session, project.copy(), stack, entries)
        self._remove_old(draft, changing)
        for resource, effect in changing:
            for name in resource.properties.keys() & effect.properties:
                resource.properties[name] = draft.resolve(resource.properties[name])
            try:
                effect.put(draft, resource)
            except NotKnown as error:
                is_end = effect.kind in ("server", "port", "load balancer")
                unknown = stack.unknown_ends if is_end else stack.unknown_links
                unknown[resource.path] = f"{resource.path} cannot be predicted, because {error}"
        networks.add_gateway_addresses(draft)
        floating_ips.settle_bindings(draft)
        for path, (resource, effect) in entries.items():
            if effect.kind in _ENDS and path not in stack.unknown_ends:
                stack.ends[path] = (effect.kind, effect.main_id(resource))
        return draft

    def _remaining_paths(self, entries: dict[str, Entry]) -> dict[str, str]:
        """An object that leaves the stack but stays in the cloud keeps its name."""
        paths = {
            id: f"{path} (replaced)" if path in entries else path
            for id, path in stored_objects(self._session, self._region).paths.items()
        }
        for path, (resource, _) in entries.items():
            parts = resource.instance.intents.values() if resource.instance else ()
            paths |= dict.fromkeys(filter(None, [resource.id, *(part.id for part in parts)]), path)
        return paths

    def _remove_old(self, draft: Draft, changing: list[Entry]) -> None:
        """Links go first, while the objects that they join are still there."""
        relinked = [
            (replace(resource, properties=resource.before), effect)
            for resource, effect in changing
            if effect.kind is None and resource.instance
        ]
        for resource, effect in sorted([*relinked, *self._leaving], key=lambda e: bool(e[1].kind)):
            with suppress(NotKnown):  # The objects that it changed are gone.
                if effect.remove:
                    effect.remove(draft, resource)
                elif effect.kind:
                    draft.remove(effect.kind, resource.id)
