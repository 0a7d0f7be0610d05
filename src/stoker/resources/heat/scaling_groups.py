"""Groups of interchangeable members, whose size a scaling policy may change between updates.

The private data holds `size`, the `members` from oldest to newest, and the `serial` of the next
name. `guests.scaling` reads the limits from it, and edits the size.
"""

import base64
import hashlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import NotFound
from stoker.model.scope import Group, Member, ScopeContents, ScopeInput, ScopeType
from stoker.model.values import Properties, Secret, Unknown, Value, is_known, reveal, same, select
from stoker.resources.heat import members
from stoker.resources.heat.launch_configuration import launch_of
from stoker.resources.heat.members import BatchPolicy
from stoker.resources.octavia.registration import BALANCERS

_DURATION = re.compile(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?")
_INSTANCE = "AWS::EC2::Instance"
_BALANCER_TYPES = ("AWS::ElasticLoadBalancing::LoadBalancer", "OS::Neutron::LoadBalancer")
_MEMBER_KEYS = {"type", "properties", "metadata"}


@dataclass(frozen=True, slots=True)
class _Sizes:
    least: Value
    most: Value
    desired: Value
    cooldown: Value = None

    def property_issues(self, least: str, most: str, desired: str) -> Iterator[PropertyIssue]:
        yield from members.too_many(self.least, least)
        yield from members.too_many(self.desired, desired)
        if not is_known([self.least, self.most]):
            return
        if self.least < 0:
            yield PropertyIssue(f"{least} cannot be less than zero", least)
        elif self.least > self.most:
            yield PropertyIssue(f"{least} cannot be greater than {most}", least)
        elif isinstance(self.desired, int) and not self.least <= self.desired <= self.most:
            yield PropertyIssue(f"{desired} must be between {least} and {most}", desired)

    def settle(self, given: ScopeInput) -> dict[str, Value]:
        """The group's data, with its size.

        A size that a policy set lasts until a property changes. Members beyond the desired size
        that are marked as unhealthy are removed, and not replaced.
        """
        present = given.data.get("size", len(given.members))
        data = {key: value for key, value in given.data.items() if key != "awaits"}
        if awaits := members.unknown_size_data([self.least, self.most, self.desired]):
            return {**data, **awaits, "size": present or 1}
        changed = given.before is None or not same(reveal(given.before), reveal(given.properties))
        size = self.desired if changed and self.desired is not None else present
        is_resizing = present != len(data.get("members", ()))
        if self.desired is not None and size > self.desired and not is_resizing:
            marked = sum(member.is_marked for member in given.members.values())
            size = max(size - marked, self.desired)
        return {
            **data,
            "size": min(max(size, self.least), self.most),
            "min_size": self.least,
            "max_size": self.most,
            "cooldown": self.cooldown if isinstance(self.cooldown, int) else 0,
        }


class _Scaled(ScopeType):
    is_group = True
    size_property: str
    limit_property: str | None = None

    def _is_lowered(self, given: ScopeInput, size: int) -> bool:
        """Whether the user lowered the size.

        An unrelated edit that undoes scaling does not count.
        """
        desired, limit = self.size_property, self.limit_property
        was_unset = given.before is not None and given.before.get(desired) is None
        if members.is_lowered(given, desired):
            return True
        if was_unset and reveal(given.properties[desired]) == size:
            return True
        return bool(
            limit and members.is_lowered(given, limit) and reveal(given.properties[limit]) == size
        )

    def _fill(
        self,
        given: ScopeInput,
        data: dict[str, Value],
        member: Member,
        batching: BatchPolicy | None,
        unchanged: Mapping[str, Member] | None = None,
    ) -> Group:
        members.refuse_too_many(data["size"])
        names = _members_to_keep(given, data["size"])
        serials = itertools.count(given.data.get("serial", 0))
        fresh = (_name(given.stack_id, serial) for serial in serials)
        names += itertools.islice(fresh, data["size"] - len(names))
        serial = next(serials)
        spares = ((_name(given.stack_id, f"spare-{n}"), member) for n in itertools.count())
        wanted = {name: (unchanged or {}).get(name, member) for name in names}
        data = {**data, "members": names, "serial": serial}
        group = members.roll(given, wanted, data, batching, spares)
        return members.mark_scaled_down(given, group, lowered=self._is_lowered(given, data["size"]))

    def _names(self, contents: ScopeContents) -> list[str]:
        present = set(contents.names)
        return [name for name in contents.data.get("members", contents.names) if name in present]


class AutoScalingGroup(_Scaled):
    size_property = "desired_capacity"
    limit_property = "max_size"
    evaluates_members = True
    references_output = "refs_map"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from self._sizes(properties).property_issues(
            "min_size", "max_size", "desired_capacity"
        )
        resource = properties["resource"]
        if isinstance(resource, dict):
            if not isinstance(resource.get("type"), str | Unknown):
                yield PropertyIssue("the resource needs a type", "resource")
            for key in sorted(map(str, resource.keys() - _MEMBER_KEYS)):
                yield PropertyIssue(
                    f"{key} has no effect on the members", "resource", severity="warning"
                )

    def expand(self, given: ScopeInput) -> Group:
        data = self._sizes(reveal(given.properties)).settle(given)
        resource = members.entries(given.properties["resource"])
        kind = reveal(select(resource, ["type"]))
        if isinstance(kind, Unknown):
            return Group({}, data | members.unknown_size_data(kind))
        member = Member(
            kind,
            members.entries(resource.get("properties")),
            members.metadata(resource.get("metadata")),
        )
        batching = BatchPolicy.read(given.properties["rolling_updates"] or {})
        return self._fill(given, data, member, batching)

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        if unknown := members.pending_attribute(contents, name, path):
            return unknown, ()
        names = self._names(contents)
        if name.startswith("resource."):
            return members.member_attribute(contents, name, path, names), ()
        if name == "current_size":
            return len(names), path
        if name == "refs":
            return [contents.reference(member) for member in names], path
        if name == "refs_map":
            return {member: contents.reference(member) for member in names}, path
        if name not in ("outputs", "outputs_list"):
            raise NotFound(
                f"{self.name} has no attribute {name}", hint=f"Try outputs_list, {name}."
            )
        values = members.by_name(contents, names, name, path)
        return (values if name == "outputs" else list(values.values())), ()

    def output_attribute(self, name: str) -> str | None:
        return "outputs" if name in ("outputs", "outputs_list") else None

    def scope_attribute_names(self, contents: ScopeContents) -> Sequence[str]:
        return ["current_size", "refs", "refs_map"]

    def _sizes(self, properties: Properties) -> _Sizes:
        names = ("min_size", "max_size", "desired_capacity", "cooldown")
        return _Sizes(*(properties[name] for name in names))


class InstanceGroup(_Scaled):
    size_property = "Size"
    references_output = "references"
    rolling_policy = "RollingUpdate"
    name_tags: Sequence[str] = ()

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from self._size_issues(properties)

    def expand(self, given: ScopeInput) -> Group:
        data = self._data(given)
        launch = launch_of(given)
        if isinstance(launch, Unknown):
            return Group({}, data | members.unknown_size_data(launch))
        member = _balanced(Member(_INSTANCE, self._instance(given, launch), launch.metadata), given)
        batching = _aws_batch_policy(given.update_policy.get(self.rolling_policy))
        unchanged = {} if batching else _as_launched(given)
        group = self._fill(given, data, member, batching, unchanged)
        group.data["launched"] = _launches(
            {name: group.members[name] for name in group.data["members"]}
        )
        return group

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        if name != "InstanceList":
            raise NotFound(f"{self.name} has no attribute {name}")
        if unknown := members.pending_attribute(contents, name, path):
            return unknown, ()
        addresses = [
            reveal(contents.attribute(member, "PublicIp")) for member in self._names(contents)
        ]
        if not is_known(addresses):
            return Unknown(f"{members.unknown_size_data(addresses)['awaits']}.{name}"), ()
        return ",".join(address or "0.0.0.0" for address in addresses) or None, path

    def _size_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        return members.too_many(properties["Size"], "Size")

    def _data(self, given: ScopeInput) -> dict[str, Value]:
        size = reveal(given.properties["Size"])
        awaits = members.unknown_size_data(size)
        size = (len(given.members) or 1) if awaits else max(size, 0)
        return {**awaits, "size": size}

    def _instance(self, given: ScopeInput, launch: Member) -> Properties:
        instance = members.entries(launch.properties)
        if subnets := given.properties.get("VPCZoneIdentifier"):
            instance["SubnetId"] = select(subnets, [0])
        tags = given.properties["Tags"] or []
        if not isinstance(tags, list):
            return {**instance, "Tags": tags}
        metered = any(str(reveal(select(tag, ["Key"]))).startswith("metering.") for tag in tags)
        keys = [*([] if metered else ["metering.groupname"]), *self.name_tags]
        return {**instance, "Tags": tags + [{"Key": key, "Value": given.stack_id} for key in keys]}


class CloudFormationGroup(InstanceGroup):
    size_property = "DesiredCapacity"
    limit_property = "MaxSize"
    rolling_policy = "AutoScalingRollingUpdate"
    name_tags = ("metering.AutoScalingGroupName",)

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from super().check(properties)
        if bool(properties["InstanceId"]) == bool(properties["LaunchConfigurationName"]):
            yield PropertyIssue("either LaunchConfigurationName or InstanceId is required")
        subnets = properties["VPCZoneIdentifier"]
        if isinstance(subnets, list) and len(subnets) > 1:
            yield PropertyIssue("only one subnet can be given", "VPCZoneIdentifier")
        for name in ("HealthCheckType", "HealthCheckGracePeriod"):
            if properties[name] is not None:
                yield PropertyIssue("members' health is not checked", name, severity="warning")

    def _size_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        return self._sizes(properties).property_issues("MinSize", "MaxSize", "DesiredCapacity")

    def _data(self, given: ScopeInput) -> dict[str, Value]:
        return self._sizes(reveal(given.properties)).settle(given)

    def _sizes(self, properties: Properties) -> _Sizes:
        names = ("MinSize", "MaxSize", "DesiredCapacity", "Cooldown")
        return _Sizes(*(properties[name] for name in names))


def _members_to_keep(given: ScopeInput, size: int) -> list[str]:
    """The members to keep, oldest first. Failed members are removed first, then the oldest."""
    by_age = sorted(given.members, key=lambda name: (given.members[name].created_at, name))
    names: list[str] = given.data.get("members", by_age)
    ranked = sorted(names, key=lambda name: name in given.members and given.members[name].healthy)
    leaving = set(ranked[: max(len(names) - size, 0)])
    return [name for name in names if name not in leaving]


def _name(stack_id: str, serial: object) -> str:
    digest = hashlib.sha256(f"{stack_id}/{serial}".encode()).digest()
    return base64.b32encode(digest)[:12].decode().lower()


def _balanced(member: Member, given: ScopeInput) -> Member:
    """The member, with its load balancers listed in its metadata."""
    references = reveal(given.properties["LoadBalancerNames"])
    for reference in references if isinstance(references, list) else ():
        found = given.definition_of(reference)
        if not isinstance(reference, Unknown) and (
            found is None or found.type not in _BALANCER_TYPES
        ):
            raise NotFound(
                f"{reference}, in LoadBalancerNames, is not a load balancer of this stack",
                hint=f"Give a reference (Ref or get_resource) to an {_BALANCER_TYPES[0]}.",
            )
    is_secret = isinstance(member.metadata, Secret)
    own = reveal(member.metadata) if is_secret else member.metadata
    metadata = {key: value for key, value in own.items() if key != BALANCERS}
    metadata |= {BALANCERS: references} if references else {}
    return replace(member, metadata=Secret(metadata) if is_secret else metadata)


def _launches(group: Mapping[str, Member]) -> list[dict[str, Value]]:
    """Each definition in use, with its members' names."""
    launches: dict[int, dict[str, Value]] = {}
    for name, member in group.items():
        fields = {"properties": member.properties, "metadata": member.metadata, "names": []}
        launches.setdefault(id(member), fields)["names"].append(name)
    return list(launches.values())


def _as_launched(given: ScopeInput) -> dict[str, Member]:
    """With no rolling update, a new launch configuration leaves healthy instances unchanged."""
    unchanged = {}
    for launch in given.data.get("launched", ()):
        member = _balanced(Member(_INSTANCE, launch["properties"], launch["metadata"]), given)
        for name in launch["names"]:
            if name in given.members and given.members[name].healthy:
                unchanged[name] = member
    return unchanged


def _aws_batch_policy(policy: Value) -> BatchPolicy | None:
    policy = reveal(policy)
    if not isinstance(policy, dict):
        return None
    pause = policy.get("PauseTime")
    found = _DURATION.fullmatch(pause if isinstance(pause, str) else "PT0S")
    hours, minutes, seconds = (int(part or 0) for part in found.groups()) if found else (0, 0, 0)
    return BatchPolicy.read(
        {
            "max_batch_size": policy.get("MaxBatchSize"),
            "min_in_service": policy.get("MinInstancesInService"),
            "pause_time": hours * 3600 + minutes * 60 + seconds,
        }
    )
