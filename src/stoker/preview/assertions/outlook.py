"""What a plan says about a stack's network, kept up to date while the plan's run learns values."""

from dataclasses import replace

from stoker.engine.decide import DiffOptions
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.model.errors import NotFound, Refused
from stoker.model.reach import Opening, parse_target
from stoker.model.values import Unknown, Value, leaves
from stoker.preview.forecast import forecast
from stoker.preview.prediction.stack import EFFECTS
from stoker.preview.reach import Reachability
from stoker.preview.reach.addresses import parse_range
from stoker.preview.reach.queries import masked
from stoker.template.issues import TemplateIssue

_OPENING_FIELDS = ("path", "protocol", "from_port", "to_port", "source", "through")


class Outlook:
    """The cloud is read only when an assertion asks about the network."""

    def __init__(self, session: Session, prepared: PreparedPlan) -> None:
        self._session = session
        self._prepared = prepared
        self._is_outdated = False
        self._addresses: set[str] = set()
        self._reachability: Reachability | None = None

    def invalidate(self) -> None:
        """The run has learnt a value that the last dry run did not know."""
        self._is_outdated = True

    async def dry_run(self) -> DryRun:
        if self._is_outdated:
            # The run goes on writing, so its session must not share the reads of the forecast.
            self._session = self._session.for_reading()
            source, names = self._prepared.request.source, self._prepared.name_index
            dry_run = DryRun(self._session, source, names, DiffOptions(skip_cloud_checks=True))
            await dry_run.run()
            dry_run.infer_order([])
            self._prepared = replace(self._prepared, dry_run=dry_run)
            self._is_outdated, self._reachability = False, None
        assert self._prepared.dry_run
        return self._prepared.dry_run

    async def reach(self, source: str, service: str) -> tuple[bool | None, str, list[str]]:
        """The answer, its reason, and the paths whose unknown values may leave it open."""
        try:
            target, protocol, port = parse_target(service)
            network = await self._predicted(source, target)
            answer = masked(network.query(source, target, protocol, port), self._session.secrets)
        except (NotFound, Refused) as error:
            return None, " ".join(filter(None, [error.message, error.hint])), []
        waits_for = sorted(await self._with_unknown_values()) if answer.reachable is None else []
        return answer.reachable, answer.reason or "; ".join(answer.path), waits_for

    async def openings(self) -> list[dict[str, Value]]:
        """A resource that cannot be predicted yet gives one opening, of which nothing is known."""
        network = await self._predicted()
        unknown = await self._with_unknown_values()
        unpredicted = network.stack.unknown_ends | network.stack.unknown_links
        lasting = [reason for path, reason in unpredicted.items() if path not in unknown]
        if lasting or (network.doubt and not unpredicted):
            reason = lasting[0] if lasting else network.doubt
            raise TemplateIssue(self._session.scrub(reason))
        return [
            *(
                _unknown_opening(opening.opened_by)
                if opening.doubt and opening.opened_by and opening.opened_by in unknown
                else _known_opening(opening)
                for opening in network.openings()
            ),
            *map(_unknown_opening, unpredicted),
        ]

    async def _predicted(self, *ends: str) -> Reachability:
        await self.dry_run()
        addresses = {end for end in ends if "/" not in end and parse_range(end)}
        if self._reachability is None or not addresses <= self._addresses:
            self._addresses |= addresses
            predicted = await forecast(self._session, self._prepared, sorted(self._addresses))
            self._reachability = predicted.after
        return self._reachability

    async def _with_unknown_values(self) -> set[str]:
        """The resources that concern the network and lack a value other than an ID."""
        paths = set()
        for path, node in (await self.dry_run()).nodes.items():
            effect, properties = EFFECTS.get(node.type.name), node.properties or {}
            values = leaves([properties.get(name) for name in effect.properties] if effect else [])
            is_unexpanded = node.is_scope and node.inner is None
            if is_unexpanded or any(isinstance(v, Unknown) and not v.is_reference for v in values):
                paths.add(path)
        return paths


def _known_opening(opening: Opening) -> dict[str, Value]:
    values = (opening.resource, opening.protocol or "any", *opening.ports)
    fields = zip(_OPENING_FIELDS, (*values, opening.source, opening.through or None), strict=True)
    return {**dict(fields), "opened_by": opening.opened_by}


def _unknown_opening(path: str) -> dict[str, Value]:
    return {**dict.fromkeys(_OPENING_FIELDS, Unknown(path)), "opened_by": path}
