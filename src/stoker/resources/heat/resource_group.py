"""OS::Heat::ResourceGroup and ResourceChain: numbered resources with shared attribute forms."""

import itertools
from collections.abc import Iterable, Sequence

from stoker.model.diagnostics import PropertyIssue
from stoker.model.scope import Group, Member, ScopeContents, ScopeInput, ScopeType
from stoker.model.values import Properties, Secret, Unknown, Value, reveal, select
from stoker.resources.heat import members
from stoker.resources.heat.members import BatchPolicy
from stoker.resources.heat.removal_policies import Removal


class _Numbered(ScopeType):
    is_group = True
    evaluates_members = True

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        if unknown := members.pending_attribute(contents, name, path):
            return unknown, ()
        names = contents.names[: contents.data.get("size")]
        if name.startswith("resource."):
            return members.member_attribute(contents, name, path), ()
        if name == "refs":
            return [contents.reference(member) for member in names], path
        if name == "refs_map":
            return {member: contents.reference(member) for member in names}, path
        if name == "removed_rsrc_list":
            return contents.data.get("removed", []), path
        if name == "attributes":
            return members.by_name(contents, names, name, path), ()
        return [contents.attribute(member, name, path) for member in names], ()

    def output_attribute(self, name: str) -> str | None:
        is_reference = name.startswith("resource.") and name.count(".") == 1
        return None if is_reference or name == "removed_rsrc_list" else name

    def scope_attribute_names(self, contents: ScopeContents) -> Sequence[str]:
        return [name for name in self.schema.attributes if name != "attributes"]


class ResourceGroup(_Numbered):
    references_output = "refs_map"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        return members.too_many(properties["count"], "count")

    def expand(self, given: ScopeInput) -> Group:
        properties = given.properties
        definition = members.entries(properties["resource_def"])
        kind = reveal(select(definition, ["type"]))
        count = reveal(properties["count"])
        data = members.unknown_size_data([count, kind, properties["removal_policies"]])
        if isinstance(kind, Unknown):
            return Group({}, data)
        if isinstance(count, Unknown):
            count = len(given.members) or 1
        members.refuse_too_many(count)

        removal = Removal.read(given)
        variable = reveal(properties["index_var"])
        shared = members.entries(definition.get("properties"))
        metadata = members.metadata(definition.get("metadata"))
        numbered = (
            (name, Member(kind, _with_index(shared, variable, name), metadata))
            for name in map(str, itertools.count())
            if name not in removal.names
        )
        wanted = dict(itertools.islice(numbered, count))
        if not data:
            removal.refuse_guess(given, wanted.keys())
        data |= {"size": count, **removal.data}

        creating = BatchPolicy.read(given.update_policy.get("batch_create"))
        if creating and given.before is None:
            return Group(wanted, data, creating.batches(list(wanted)), creating.pause)
        rolling = BatchPolicy.read(given.update_policy.get("rolling_update"))
        group = members.roll(given, wanted, data, rolling, spares=numbered)
        return members.mark_scaled_down(given, group, lowered=members.is_lowered(given, "count"))


class ResourceChain(_Numbered):
    def expand(self, given: ScopeInput) -> Group:
        kinds = reveal(given.properties["resources"])
        if data := members.unknown_size_data(kinds):
            return Group({}, data)
        members.refuse_too_many(len(kinds))
        shared = members.entries(given.properties["resource_properties"])
        sequential = reveal(given.properties["concurrent"]) is not True
        links = {}
        for index, kind in enumerate(kinds):
            after = (str(index - 1),) if sequential and index else ()
            links[str(index)] = Member(kind, shared, after=after)
        return Group(links)


def _with_index(value: Value, variable: Value, name: str) -> Value:
    if isinstance(value, str):
        return value.replace(variable, name) if isinstance(variable, str) else variable
    if isinstance(value, dict):
        return {key: _with_index(item, variable, name) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_index(item, variable, name) for item in value]
    return Secret(_with_index(value.value, variable, name)) if isinstance(value, Secret) else value
