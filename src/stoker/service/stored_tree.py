"""Evaluates outputs and attributes from stored resources, where no run has stored the values."""

from contextlib import suppress

from stoker.engine.identity import is_under
from stoker.engine.references import AttributeReader
from stoker.engine.session import Session
from stoker.engine.traversal import Traversal
from stoker.engine.tree import Node, Scope
from stoker.model.errors import StokerError
from stoker.model.instance import Instance, Status
from stoker.model.masking import has_secret_id
from stoker.model.values import Secret, Unknown, Value, select
from stoker.service.group_outputs import group_outputs
from stoker.service.stack_refs import is_nested_stack
from stoker.service.stored_scopes import enter_stored

Outputs = dict[str, dict[str, Value]]


class StoredTree(Traversal):
    """Takes each resource as it is stored. It decides and writes nothing."""

    def __init__(self, session: Session) -> None:
        assert session.detail.source
        self._source = session.detail.source
        super().__init__(session, self._source, {})

    async def outputs(self, path: str) -> Outputs | None:
        await self._load(self.root, path)
        node = self.nodes.get(path)
        scope = node.inner if node else self.root
        if scope is None or scope.path != path:
            return None
        outputs = scope.outputs
        if node and scope.group:
            values = await group_outputs(self.session, node)
            outputs = {name: {"value": value, "description": ""} for name, value in values.items()}
        return {
            name: output | {"value": _without_unknowns(output.get("value"))}
            for name, output in outputs.items()
        }

    async def scopes_under(self, path: str) -> dict[str, Node]:
        """The nested stacks and groups at and below a path, except any that cannot be opened."""
        await self._load(self.root, path)
        return {at: node for at, node in self.nodes.items() if node.inner and is_under(at, path)}

    async def _load(self, scope: Scope, wanted: str) -> Scope:
        """Opens the scopes above, at and below the wanted path."""
        self.open(scope)
        for node in scope.nodes.values():
            instance = self.session.inventory.current(node.path)
            is_related = is_under(wanted, node.path) or is_under(node.path, wanted)
            if instance and is_related and instance.kind == node.type.name:
                await self._bind(node, instance, wanted)
        if is_under(scope.path, wanted):
            holder = self.scope_instance(scope.path) if scope.path else None
            if holder and holder.status is Status.COMPLETE:
                scope.outputs = holder.outputs or {}
            else:
                await self.read_outputs(scope)
        return scope

    async def _bind(self, node: Node, instance: Instance, wanted: str) -> None:
        if is_nested_stack(instance):
            members = self.session.inventory.inside(node.path)
            members = sorted(members, key=lambda member: (len(member.name), member.name))
            with suppress(StokerError):
                frame, root = node.scope.frame, self.root.identity
                if entered := enter_stored(frame, instance, members, root, self._source):
                    inner, identity, expansion = entered
                    scope = Scope(instance.path, inner, identity, instance.region)
                    scope.hold(expansion, instance.properties)
                    node.inner = await self._load(scope, wanted)
        elif instance.physical_id:
            reference = node.type.reference(instance)
            node.reference = Secret(reference) if has_secret_id(instance) else reference
            node.properties = dict.fromkeys(node.type.schema.properties) | instance.properties
            # A type can read the attributes only of an object that was completed.
            node.instance, node.predicted = instance if instance.was_created else None, {}


async def scope_attribute(session: Session, holder: Node, name: str) -> Value:
    """An attribute of one of the nodes that `scopes_under` gives."""
    value = await AttributeReader(session, holder.path).evaluate(
        holder.scope, lambda view: select(*view.attribute(holder.definition.name, name, ()))
    )
    return _without_unknowns(value)


def _without_unknowns(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _without_unknowns(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_unknowns(item) for item in value]
    if isinstance(value, Secret):
        return Secret(_without_unknowns(value.value))
    return None if isinstance(value, Unknown) else value
