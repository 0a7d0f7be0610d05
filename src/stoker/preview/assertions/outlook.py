"""What a plan says about a stack's network, kept up to date while the plan's run learns values."""

from dataclasses import replace

from stoker.engine.decide import DiffOptions
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.errors import NotFound, Refused
from stoker.model.reach import Opening, parse_target
from stoker.model.scrub import scrub
from stoker.model.values import Secret, Unknown, Value, leaves
from stoker.preview.exposure.from_outside import uncovered
from stoker.preview.forecast import Forecast, forecast
from stoker.preview.prediction.stack import EFFECTS, has_unknown_size, is_same_region, regions_of
from stoker.preview.reach.addresses import parse_range, with_normal_forms
from stoker.preview.reach.queries import masked
from stoker.template.issues import TemplateIssue

_OPENING_FIELDS = ("path", "protocol", "from_port", "to_port", "source", "through")


class Outlook:
    """The cloud is read only when an assertion asks about the network."""

    def __init__(self, session: Session, prepared: PreparedPlan) -> None:
        self._session = self._running = session
        self._prepared = prepared
        self._is_outdated = False
        self._addresses: set[str] = set()
        self._forecasts: dict[str | None, Forecast] = {}

    def invalidate(self) -> None:
        """The run has learnt a value that the last dry run did not know."""
        self._is_outdated = True

    async def dry_run(self) -> DryRun:
        if self._is_outdated:
            # The run goes on creating, and a forecast needs the records of one moment.
            self._session = self._running.for_reading()
            source, names = self._prepared.request.source, self._prepared.name_index
            dry_run = DryRun(self._session, source, names, DiffOptions(skip_cloud_checks=True))
            await dry_run.run()
            dry_run.infer_order([])
            self._prepared = replace(self._prepared, dry_run=dry_run)
            self._is_outdated, self._forecasts = False, {}
        assert self._prepared.dry_run
        return self._prepared.dry_run

    async def reach(self, source: str, service: str) -> tuple[bool | None, str, list[str]]:
        """The answer, its reason, and the paths whose unknown values may leave it open."""
        try:
            target, protocol, port = parse_target(service)
            network = (await self._forecast(None, source, target)).after
            answer = masked(network.query(source, target, protocol, port), self._session.secrets)
        except (NotFound, Refused) as error:
            return None, " ".join(filter(None, [error.message, error.hint])), []
        waits_for = sorted(await self._with_unknown_values()) if answer.reachable is None else []
        return answer.reachable, answer.reason or "; ".join(answer.path), waits_for

    async def openings(self) -> list[dict[str, Value]]:
        return [one for region in await self._regions() for one in await self._openings_in(region)]

    async def in_new_openings(self) -> set[str | None]:
        """The paths that admit or receive traffic which only gets in after the plan."""
        paths = set()
        for region in await self._regions():
            predicted = await self._forecast(region)
            before = predicted.before.openings()
            for opening in predicted.after.openings():
                earlier = [one for one in before if one.resource == opening.resource]
                if any(uncovered(opening, earlier)):
                    paths |= {opening.opened_by, opening.resource}
        return paths

    async def _regions(self) -> list[str | None]:
        await self.dry_run()
        return regions_of(self._session, self._prepared)

    async def _openings_in(self, region: str | None) -> list[dict[str, Value]]:
        """A resource that cannot be predicted yet gives one opening, of which nothing is known."""
        network = (await self._forecast(region)).after
        nodes, unknown = (await self.dry_run()).nodes, await self._with_unknown_values()
        unpredicted = {
            path: reason
            for path, reason in (network.stack.unknown_ends | network.stack.unknown_links).items()
            if path in nodes and is_same_region(self._session, nodes[path].scope.region, region)
        }
        lasting = [reason for path, reason in unpredicted.items() if path not in unknown]
        if lasting or (network.doubt and not network.stack.unknown_links):
            reason = lasting[0] if lasting else network.doubt
            raise TemplateIssue(self._session.scrub(reason))
        secrets = with_normal_forms(self._session.secrets)
        return [
            *(
                _unknown_opening(opening.opened_by)
                if opening.doubt and opening.opened_by and opening.opened_by in unknown
                else _known_opening(opening, secrets)
                for opening in network.openings()
            ),
            *map(_unknown_opening, unpredicted),
        ]

    async def _forecast(self, region: str | None, *ends: str) -> Forecast:
        await self.dry_run()
        addresses = {end for end in ends if "/" not in end and parse_range(end)}
        if region not in self._forecasts or not addresses <= self._addresses:
            self._addresses |= addresses
            self._forecasts[region] = await forecast(
                self._session, self._prepared, sorted(self._addresses), region
            )
        return self._forecasts[region]

    async def _with_unknown_values(self) -> set[str]:
        """The resources that concern the network and lack a value other than an ID."""
        paths = set()
        for path, node in (await self.dry_run()).nodes.items():
            effect, properties = EFFECTS.get(node.type.name), node.properties or {}
            values = leaves([properties.get(name) for name in effect.properties] if effect else [])
            lacks_value = any(isinstance(v, Unknown) and not v.is_reference for v in values)
            if lacks_value or is_unexpanded(node):
                paths.add(path)
        return paths


def is_unexpanded(node: Node) -> bool:
    """Whether the node is a nested stack or group whose resources are not known yet."""
    return node.is_scope and (node.inner is None or has_unknown_size(node))


def _known_opening(opening: Opening, secrets: set[str]) -> dict[str, Value]:
    """The model works on plain values, so the marks of secrets are put back here."""
    traffic = (opening.protocol or "any", *opening.ports, opening.source)
    marked = (Secret(value) if _is_secret(value, secrets) else value for value in traffic)
    fields = zip(_OPENING_FIELDS, (opening.resource, *marked, opening.through or None), strict=True)
    return {**dict(fields), "opened_by": opening.opened_by}


def _is_secret(value: Value, secrets: set[str]) -> bool:
    return str(value) in secrets or scrub(str(value), secrets) != str(value)


def _unknown_opening(path: str) -> dict[str, Value]:
    return {**dict.fromkeys(_OPENING_FIELDS, Unknown(path)), "opened_by": path}
