"""AWS::AutoScaling::LaunchConfiguration: only a definition, which its groups read."""

from collections.abc import Iterable, Set

from stoker.guests import agent
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import NotFound
from stoker.model.resource import Impact, ResourceType
from stoker.model.scope import Member, ScopeInput
from stoker.model.values import Properties, Unknown, Value, reveal, select

# The properties copied from an instance, with their names in OS::Nova::Server.
_COPIED = {
    "ImageId": "image",
    "InstanceType": "flavor",
    "KeyName": "key_name",
    "SecurityGroups": "security_groups",
}


def launch_of(group: ScopeInput) -> Member | Unknown:
    """The definition of a group's instances. An InstanceId supplies the missing properties."""
    launch: Member | Unknown = Member("", {"InstanceId": group.properties.get("InstanceId")})
    if reference := group.properties["LaunchConfigurationName"]:
        launch = _definition(group, reference, "launch configuration", "LaunchConfigurationName")
    if isinstance(launch, Unknown) or not launch.properties.get("InstanceId"):
        return launch
    own = dict(launch.properties)
    model = _definition(group, own.pop("InstanceId"), "instance", "InstanceId")
    if isinstance(model, Unknown):
        return model
    for name, native in _COPIED.items():
        own[name] = own.get(name) or model.properties.get(name) or model.properties.get(native)
    return Member(launch.type, own, launch.metadata)


def _definition(group: ScopeInput, reference: Value, noun: str, name: str) -> Member | Unknown:
    reference = reveal(reference)
    if found := group.definition_of(reference):
        return found
    if isinstance(reference, Unknown):
        return reference
    raise NotFound(
        f"the {noun} {reference} is not in this stack",
        hint=f"Give {name} a reference (Ref or get_resource) to one that is.",
    )


class LaunchConfiguration(ResourceType):
    updates_metadata = True

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if not (properties["InstanceId"] or (properties["ImageId"] and properties["InstanceType"])):
            yield PropertyIssue(
                "ImageId and InstanceType are required, unless there is an InstanceId"
            )
        mappings = properties["BlockDeviceMappings"]
        for mapping in mappings if isinstance(mappings, list) else ():
            if not select(mapping, ["Ebs", "SnapshotId"]):
                yield PropertyIssue(
                    "each mapping needs Ebs, with a SnapshotId", "BlockDeviceMappings"
                )
        yield from agent.check_cfn_user_data(properties, "UserData")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(replace=changed)
