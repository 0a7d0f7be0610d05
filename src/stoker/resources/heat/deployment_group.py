"""Deployment groups: one deployment for each entry in a map of servers."""

from collections.abc import Sequence

from stoker.model.scope import Group, Member, ScopeContents, ScopeInput, ScopeType
from stoker.model.values import Unknown, Value
from stoker.resources.heat import members
from stoker.resources.heat.members import BatchPolicy

_PLURALS = {f"deploy_{name}s": f"deploy_{name}" for name in ("stdout", "stderr", "status_code")}


class SoftwareDeploymentGroup(ScopeType):
    is_group = True
    evaluates_members = True
    member_type = "OS::Heat::SoftwareDeployment"

    def expand(self, given: ScopeInput) -> Group:
        shared = members.entries(given.properties)
        servers, data = members.entries(shared.pop("servers", None)), {}
        if isinstance(servers, Unknown):
            data = members.unknown_size_data(servers)
            servers = {n: Unknown(f"{servers.source}.{n}") for n in given.members or ["0"]}
        members.refuse_too_many(len(servers))
        wanted = {
            str(name): Member(self.member_type, {**shared, "server": server})
            for name, server in servers.items()
        }
        creating = BatchPolicy.read(given.update_policy.get("batch_create"))
        if creating and given.before is None:
            return Group(wanted, data, creating.batches(list(wanted)), creating.pause)
        return members.roll(
            given, wanted, data, BatchPolicy.read(given.update_policy.get("rolling_update"))
        )

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        if unknown := members.pending_attribute(contents, name, path):
            return unknown, ()
        return members.by_name(contents, contents.names, name, [_PLURALS.get(name, name)]), path


class StructuredDeploymentGroup(SoftwareDeploymentGroup):
    member_type = "OS::Heat::StructuredDeployment"
