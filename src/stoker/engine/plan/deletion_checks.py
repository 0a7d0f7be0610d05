"""Refuses a plan that deletes or replaces an object that is blocked, or that another stack uses."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence

from stoker.engine.plan.delete_blockers import foreign_among, live_blockers, may_hide_ports
from stoker.engine.plan.other_stacks import find_uses, uses_among
from stoker.engine.plan.unaffected import Unaffected
from stoker.engine.session import Session
from stoker.engine.work import explain
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocked, CloudError
from stoker.model.instance import Instance
from stoker.model.usage import Use, users_in


async def check_deletions(
    session: Session,
    to_delete: Sequence[Instance],
    replaced: Sequence[Instance],
    unaffected: Unaffected,
) -> list[Diagnostic]:
    """`to_delete` has every instance whose object would be deleted, including the `replaced`."""
    inventory, replaced_uids = session.inventory, {instance.uid for instance in replaced}
    uses: dict[str, list[Use]] = defaultdict(list)
    for use in await find_uses(session, to_delete):
        uses[use.used_path].append(use)
    # An orphan looks like a foreign blocker until the run has found and removed it.
    may_have_orphans = any(
        intent.unanswered
        for instance in inventory.with_tombstones()
        for intent in instance.intents.values()
    )
    port_makers = [
        instance for instance in to_delete if inventory.type_of(instance).makes_unrecorded_ports
    ]

    async def check(instance: Instance) -> Diagnostic | None:
        path = instance.path
        outcome = f"it would be {'replaced' if instance.uid in replaced_uids else 'deleted'}"
        try:
            live = [] if path in uses else await live_blockers(session, instance)
        except CloudError as error:
            message = f"its blockers are not known: {explain(session, error)}"
            return Diagnostic("warning", message, resource=path)
        blockers = foreign_among(inventory, instance, live)
        if found := uses.get(path) or uses_among(session, path, blockers):
            hint = "Change or delete that stack first, or apply `deletion_policy: Retain` first."
            return _refusal(f"{outcome}, but is used by {users_in(found)}", hint, path)
        if holders := unaffected.holders(instance, live):
            hint = f"Keep {path}, or change or remove {holders[0]} in the same update."
            return _refusal(f"{outcome}, but is still used by {', '.join(holders)}", hint, path)
        if not blockers or may_have_orphans:
            return None
        if any(may_hide_ports(maker, instance) for maker in port_makers):
            return None
        blocked = Blocked(blockers)
        commands = blocked.hint and session.scrub(blocked.hint)
        return _refusal(f"{outcome}, but is {blocked.message}", commands, path)

    existing = inventory.having_cloud_objects(to_delete)
    found = [diagnostic for diagnostic in await asyncio.gather(*map(check, existing)) if diagnostic]
    return [*found, *foreign_losses(session, existing)]


def foreign_losses(session: Session, to_delete: Sequence[Instance]) -> Iterator[Diagnostic]:
    """Warn about objects from outside the stack that the cloud deletes with the stack's objects.

    This is not a refusal: such an object cannot be deleted first, so neither stack could ever be
    deleted.
    """
    inventory = session.inventory
    for instance in inventory.having_cloud_objects(to_delete):
        for id in inventory.type_of(instance).takes_along(inventory.peer(instance).properties):
            if all(instance.external for instance in inventory.owners_of(id)):
                owner = session.other_stacks.owner_of(id)
                whose = f"belongs to {owner.user}" if owner else "is not this stack's"
                message = f"the cloud will also delete {id}, which {whose}"
                hint = "Retain the resource to keep that object."
                yield Diagnostic("warning", message, suggestion=hint, resource=instance.path)


def _refusal(message: str, hint: str | None, path: str) -> Diagnostic:
    return Diagnostic("error", message, suggestion=hint, resource=path, refusal=True)
