"""Rebuilds a stack's scopes from its stored instances, for reads that cannot wait for a run."""

from collections.abc import Iterable
from dataclasses import replace

from stoker.model.instance import Instance
from stoker.model.resource import StackIdentity
from stoker.model.scope import Group, Member, NestedTemplate, ScopeInput, ScopeType
from stoker.model.stack import Source
from stoker.template import Frame, Resolved


def enter_stored(
    frame: Frame, holder: Instance, members: Iterable[Instance], root: StackIdentity, source: Source
) -> tuple[Frame, StackIdentity, NestedTemplate | Group] | None:
    """Opens a nested stack or group with its stored properties. A group gets only `members`.

    Returns None, or raises `StokerError`, if an update has changed the template but not the holder.
    """
    definition = frame.definitions.get(holder.name)
    type = definition and definition.implementation.type
    if not isinstance(type, ScopeType):
        return None
    resolved = Resolved(dict.fromkeys(type.schema.properties) | holder.properties, holder.metadata)
    identity = replace(root, name=holder.label, id=holder.physical_id or "")
    expansion: NestedTemplate | Group
    if type.is_group:
        stored = {member.name: Member(member.type, member.properties) for member in members}
        expansion = Group(stored, holder.data)
    else:
        expansion = type.expand(ScopeInput(resolved.properties))
        if update := source.nested_updates.get(holder.path):
            expansion = update.applied_to(expansion)
    inner = frame.enter(holder.name, resolved, expansion, identity).open()
    return inner, identity, expansion
