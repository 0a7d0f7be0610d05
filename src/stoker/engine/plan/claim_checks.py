"""Finds resources that ask for something which another resource of the stack has."""

from collections.abc import Iterator, Set

from stoker.engine.context import InstanceContext
from stoker.engine.identifiers import identifiers
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.passes import DryRunPasses
from stoker.engine.plan.preflight import issues_as_diagnostics
from stoker.engine.session import Session
from stoker.engine.tree import START, Key
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Forbidden, Gone, NotFound
from stoker.model.facts import Claim
from stoker.model.instance import Instance
from stoker.model.values import reveal


async def taken_claims(passes: DryRunPasses, selected: Set[Key] | None) -> list[Diagnostic]:
    """Refuse a request for an address that the cloud gave to a resource which keeps it.

    A hand-over would change the address of a resource that the user did not touch.
    """
    dry_run = passes.dry_run
    return [
        Diagnostic(
            "error",
            f"it asks for the {claim.kind} {claim.value}, which the cloud gave to {holder.path}",
            dry_run.nodes[path].definition.position,
            f"choose another {claim.kind}, or give {holder.path} another in the same update",
            path,
            refusal=True,
        )
        for path, claim, holder in passes.hand_overs.kept_by_others(dry_run, passes.moves)
        if (selected is None or (START, path) in selected)
        and await _still_has(dry_run.session, holder, claim)
    ]


def contradictions(dry_run: DryRun) -> Iterator[Diagnostic]:
    for path, participant in dry_run.participants.items():
        if path in dry_run.decisions and not participant.external:
            issues = participant.type.peer_issues(participant.peer.properties, dry_run.peers)
            yield from issues_as_diagnostics(dry_run.nodes[path], issues)


async def _still_has(session: Session, holder: Instance, claim: Claim) -> bool:
    """The state does not record an address that was changed by hand."""
    ctx = InstanceContext(session, holder)
    try:
        return str(claim.value) in identifiers(reveal(await ctx.type.attribute(ctx, "show")))
    except (Forbidden, Gone, NotFound):
        return False
    finally:
        ctx.clear_last_read()
