"""Plans a template against a stack. Nothing is written."""

from dataclasses import replace

from stoker.engine.plan.planner import PlanRequest, PreparedPlan, prepare_plan
from stoker.engine.session import Session
from stoker.model.cloud import Cloud
from stoker.model.errors import Refused
from stoker.model.instance import Action
from stoker.model.stack import Source
from stoker.operations.absent_inputs import plan_with_absent_inputs
from stoker.operations.exposure import add_exposure
from stoker.operations.links import possible_deletions, readers_of_changes
from stoker.operations.moves import apply_moves
from stoker.operations.policy import Policy
from stoker.template import needs_zones


async def make_plan(session: Session, request: PlanRequest, policy: Policy) -> PreparedPlan:
    stack = session.stack
    if policy.refuses_suspended and stack.action is Action.SUSPEND:
        raise Refused(f"Stack {stack.name} is suspended.", hint="Resume it, or delete it.")
    await load_zones(session, request.source)
    planner = plan_with_absent_inputs if policy.reports_absent_inputs else prepare_plan
    moves, warnings = await apply_moves(session, request)
    with session.sharing_reads():
        prepared = await planner(session, _under_policy(request, policy), new=stack.revision == 0)
        if policy.reports_exposure:
            await add_exposure(session, prepared)
        # A rule must not leave a stack half changed, so undoing a failed run is exempt.
        if session.rules and not request.rolling_back:
            from stoker.preview.assertions.rules import enforce_rules

            await enforce_rules(session, prepared)
    prepared.plan.moves, prepared.plan.readers = moves, readers_of_changes(session, prepared.plan)
    prepared.plan.diagnostics += warnings
    prepared.plan.diagnostics += possible_deletions(session, request.source, prepared.dry_run)
    prepared.plan.from_project = request.source.project is not None
    return prepared


def _under_policy(request: PlanRequest, policy: Policy) -> PlanRequest:
    if request.rolling_back:
        # A rollback undoes one run, so it leaves alone whatever else has happened to the stack.
        return replace(request, refresh=False)
    return replace(
        request,
        upholds_retention=policy.upholds_retention,
        restores_defaults=policy.restores_defaults,
        refresh=request.refresh and policy.refreshes,
    )


async def load_zones(session: Session, source: Source) -> None:
    """Ask Nova for the availability zones, if the template reads them."""
    if needs_zones(source):
        session.zones = await _list_zones(session.cloud()) or session.zones


async def _list_zones(cloud: Cloud) -> list[str]:
    if not cloud.endpoint("compute"):
        return []
    reply = await cloud.request("compute", "GET", "/os-availability-zone")
    return [zone["zoneName"] for zone in reply.json["availabilityZoneInfo"]]
