"""Gives a stack's reachability as it is now, and as it will be after a plan."""

from collections.abc import Sequence
from dataclasses import dataclass

from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.preview.prediction import Prediction, stored_objects
from stoker.preview.prediction.draft import Draft
from stoker.preview.project import Project
from stoker.preview.reach import Reachability
from stoker.preview.reach.topology import is_interface
from stoker.preview.reading import read_project
from stoker.preview.surroundings import Surroundings

_KINDS = (
    *("network", "subnet", "port", "router", "floating IP", "port forwarding"),
    *("security group", "address group", "server"),
    *("load balancer", "listener", "pool", "pool member", "L7 policy"),
    *("firewall group", "VPN service", "VPN connection", "port chain", "flow classifier"),
)


@dataclass(frozen=True, slots=True)
class Forecast:
    before: Reachability
    after: Reachability
    has_all_neighbours: bool = True
    """False if the plan affects more ports outside the stack than were read."""


async def read_live(session: Session) -> Reachability:
    """Reads all of the project's networking objects, so any address can be asked about."""
    return Reachability(await read_project(session.cloud(), _KINDS), stored_objects(session))


async def forecast(
    session: Session,
    prepared: PreparedPlan,
    addresses: Sequence[str] = (),
    region: str | None = None,
) -> Forecast:
    """Reads only the stack's surroundings, and the ports that have these `addresses`.

    Inside the plan's own `Session.sharing_reads`, the stack's objects are not read again.
    """
    prediction = Prediction(session, prepared, region)
    with session.sharing_reads():
        surroundings = Surroundings(session.cloud(region))
        await surroundings.read(prediction.wants())
        draft = await _stable_draft(prediction, surroundings, addresses)
        live, known = surroundings.project, len(surroundings.project)
        affected = {
            "security_groups": _changed(live, draft.project, "security group"),
            "network_id": _rerouted_networks(live, draft.project),
        }
        complete = [await surroundings.read_neighbours(*pair) for pair in affected.items()]
        if len(live) > known:
            await surroundings.read(surroundings.unasked(live))
            draft = await _stable_draft(prediction, surroundings, addresses)
    stored = stored_objects(session, region)
    stored.unknown_ends |= prediction.elsewhere  # The forecast of their own region has these.
    # An object that joins the stack by its external_id has the same name on both sides.
    taken = set(stored.paths.values())
    stored.paths |= {id: path for id, path in draft.stack.paths.items() if path not in taken}
    stored.searched = draft.stack.searched = surroundings.searched
    before, after = Reachability(live, stored), Reachability(draft.project, draft.stack)
    return Forecast(before, after, all(complete))


async def _stable_draft(
    prediction: Prediction, surroundings: Surroundings, addresses: Sequence[str]
) -> Draft:
    """Predict again until the prediction needs no object that has not been looked for."""
    while True:
        draft = prediction.apply(surroundings.project)
        if await surroundings.read(draft.wants):
            continue
        if not await surroundings.read(surroundings.unasked(draft.project, addresses)):
            return draft


def _changed(before: Project, after: Project, kind: str) -> list[str]:
    return [
        body["id"] for body in before.of(kind) if after.get(kind, body["id"]) not in (body, None)
    ]


def _rerouted_networks(before: Project, after: Project) -> list[str]:
    """The existing networks whose subnets, routers or interfaces change."""

    def links(project: Project) -> set[tuple[str, str]]:
        interfaces = filter(is_interface, project.of("port"))
        return {(port["network_id"], port["device_id"]) for port in interfaces}

    routers, old_links = set(_changed(before, after, "router")), links(before)
    networks = {network for network, _ in old_links ^ links(after)}
    networks |= {network for network, router in old_links if router in routers}
    subnets = set(_changed(before, after, "subnet"))
    networks |= {subnet["network_id"] for subnet in before.of("subnet") if subnet["id"] in subnets}
    existing = {
        subnet["network_id"] for subnet in before.of("subnet") if after.get("subnet", subnet["id"])
    }
    return sorted(networks & existing)
