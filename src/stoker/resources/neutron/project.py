"""Project-level types: RBAC policies, quotas and metering."""

from collections.abc import Iterable

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.compare import as_range
from stoker.resources.lookup import is_uuid
from stoker.resources.neutron import api
from stoker.resources.neutron.base import Networking, NeutronType
from stoker.resources.quota import ProjectQuota


class RBACPolicy(NeutronType):
    collection = api.RBAC_POLICIES
    extension = "rbac-policies"
    name_field = None
    natural_key = ("object_type", "object_id", "action", "target_tenant")
    quota = "rbac_policy"

    def property_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        kind = properties["object_type"]
        is_other = isinstance(kind, str) and kind != "network"
        if is_other and properties["action"] == "access_as_external":
            yield PropertyIssue(f"a {kind} cannot be external", "action", "use access_as_shared")

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        if properties["object_type"] == "network":
            yield ordering.access_to(properties["object_id"])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [
            Claim(str(properties["action"]), properties["object_id"], properties["target_tenant"])
        ]

    async def create_body(self, ctx: Context) -> Json:
        kind, target = ctx.properties["object_type"], ctx.properties["object_id"]
        id = target if is_uuid(target) else await ctx.lookup(kind, target)
        return self.body(ctx.properties) | {"object_id": id}


class Quota(ProjectQuota, Networking):
    extension = "quotas"
    path, key, defaults_path = "/quotas", "quota", "/default"


class MeteringLabel(NeutronType):
    collection = api.METERING_LABELS
    extension = "metering"
    natural_key = ("name", "description", "shared")  # Nothing about it can be updated.

    async def create_body(self, ctx: Context) -> Json:
        """A key with no description would also match the label that this label replaces."""
        return {"description": ""} | await super().create_body(ctx)


class MeteringRule(NeutronType):
    collection = api.collection("/metering/metering-label-rules", "metering_label_rule")
    extension = "metering"
    name_field = None
    natural_key = ("metering_label_id", "remote_ip_prefix", "direction", "excluded")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        within = tuple(properties[name] for name in ("metering_label_id", "direction", "excluded"))
        if cidr := as_range(properties["remote_ip_prefix"]):
            yield Claim("metered range", within, cidr)
