"""Refuses a plan that deletes or replaces what another stack uses, or what has a blocker."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence

from stoker.engine.plan.delete_blockers import lasting_blockers, may_hide_ports
from stoker.engine.plan.other_stacks import find_uses, uses_among
from stoker.engine.session import Session
from stoker.engine.work import explain
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocked, CloudError
from stoker.model.instance import Instance
from stoker.model.usage import Use, users_in


async def check_deletions(
    session: Session, to_delete: Sequence[Instance], replaced: Sequence[Instance]
) -> list[Diagnostic]:
    """`to_delete` are all the instances whose objects would go, the `replaced` among them."""
    inventory, replaced_uids = session.inventory, {each.uid for each in replaced}
    uses: dict[str, list[Use]] = defaultdict(list)
    for use in await find_uses(session, to_delete):
        uses[use.used_path].append(use)
    # What an unanswered request made looks foreign until the run has found and removed it.
    may_have_strays = any(
        intent.unanswered
        for each in inventory.with_tombstones()
        for intent in each.intents.values()
    )
    hiders = [each for each in to_delete if inventory.type_of(each).makes_unrecorded_ports]

    async def check(instance: Instance) -> Diagnostic | None:
        path = instance.path
        fate = f"it would be {'replaced' if instance.uid in replaced_uids else 'deleted'}"
        try:
            blockers = [] if path in uses else await lasting_blockers(session, instance)
        except CloudError as error:
            message = f"its blockers are not known: {explain(session, error)}"
            return Diagnostic("warning", message, resource=path)
        if found := uses.get(path) or uses_among(session, path, blockers):
            hint = "Change or delete that stack first, or apply `deletion_policy: Retain` first."
            return _refusal(f"{fate}, but is used by {users_in(found)}", hint, path)
        if not blockers or may_have_strays:
            return None
        if any(may_hide_ports(each, instance) for each in hiders):
            return None
        blocked = Blocked(blockers)
        commands = blocked.hint and session.scrub(blocked.hint)
        return _refusal(f"{fate}, but is {blocked.message}", commands, path)

    existing = [each for each in to_delete if each.physical_id and not each.is_scope]
    found = [each for each in await asyncio.gather(*map(check, existing)) if each]
    return [*found, *foreign_losses(session, existing)]


def foreign_losses(session: Session, to_delete: Sequence[Instance]) -> Iterator[Diagnostic]:
    """Names the objects from outside the stack that the cloud deletes with one of the stack's.

    This is no refusal: the object cannot be deleted first, so neither stack could ever go.
    """
    inventory = session.inventory
    for instance in (each for each in to_delete if each.physical_id and not each.is_scope):
        for id in inventory.type_of(instance).takes_along(inventory.peer(instance).properties):
            if all(each.external for each in inventory.owners_of(id)):
                owner = session.other_stacks.owner_of(id)
                whose = f"belongs to {owner.user}" if owner else "is not this stack's"
                message = f"the cloud will also delete {id}, which {whose}"
                hint = "Retain the resource to keep that object."
                yield Diagnostic("warning", message, suggestion=hint, resource=instance.path)


def _refusal(message: str, hint: str | None, path: str) -> Diagnostic:
    return Diagnostic("error", message, suggestion=hint, resource=path, refusal=True)
