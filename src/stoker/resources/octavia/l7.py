"""OS::Octavia::L7Policy and L7Rule."""

from collections.abc import Iterable, Set

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Fact, Need, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value, is_known
from stoker.resources.octavia import api
from stoker.resources.octavia.part import Part
from stoker.resources.ordering import subject

_TARGETS = {"REDIRECT_TO_POOL": "redirect_pool", "REDIRECT_TO_URL": "redirect_url"}


def _placed(listener: Value, position: float) -> Fact:
    return Fact(f"L7 policy {position:g}", subject(listener))


class Policy(Part):
    collection = api.POLICIES
    fields = {"listener": "listener_id", "redirect_pool": "redirect_pool_id"}
    resets = {"description": "", "redirect_pool": None, "redirect_url": None}
    built_on = ("redirect_pool",)
    quota = "l7policy"
    named_as = ("l7policy", "name")

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        action = properties["action"]
        for its_action, name in _TARGETS.items() if is_known(action) else ():
            if action == its_action and properties[name] is None:
                yield PropertyIssue(f"the action {action} needs {name}", "action")
            elif action != its_action and properties[name] is not None:
                yield PropertyIssue(f"{name} goes only with the action {its_action}", name)

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        if isinstance(position := properties["position"], int | float):
            yield _placed(properties["listener"], position)

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        # Octavia closes gaps in positions at once, so a policy created too early is placed too
        # high.
        listener, own = properties["listener"], properties["position"]
        if isinstance(own, int | float):
            siblings = peers.having(self.name, "listener", listener)
            positions = (sibling.properties.get("position") for sibling in siblings)
            if earlier := [p for p in positions if isinstance(p, int | float) and p < own]:
                yield Need(_placed(listener, max(earlier)), "policies are added in order", False)

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, int(value) if name == "position" else value)

    def expected(self, ctx: Context, name: str) -> Json:
        # Other policies change its position.
        return {} if name == "position" else super().expected(ctx, name)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        together = {"action", *_TARGETS.values()}
        return await super().update_body(ctx, changed | together if changed & together else changed)


class Rule(Part):
    collection = api.rules_of("")
    parent = ("l7policy", api.POLICIES)
    unsent = {"l7policy"}
    resets = {"key": None}
    name_field = None
    quota = "l7rule"
    harms = frozenset()

    def where(self, ctx: Context) -> Collection:
        return api.rules_of(ctx.properties["l7policy"])

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["type"] in ("HEADER", "COOKIE") and properties["key"] is None:
            yield PropertyIssue(f"a {properties['type']} rule needs a key", "type")
