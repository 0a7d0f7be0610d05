"""AWS::EC2::Instance: a server with CloudFormation's properties.

Nova ignores security groups for existing ports, so this type sets the groups on those ports.
"""

from collections.abc import Iterator, Set
from dataclasses import replace

from stoker.guests import agent
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, Impact
from stoker.model.values import Properties, Unknown, Value
from stoker.resources.bodies import present
from stoker.resources.nova import server_attributes, server_disks, server_nics, server_ports
from stoker.resources.nova.server_base import ServerBase
from stoker.resources.octavia import registration
from stoker.resources.ordering import entries

_ADDRESSES = {"PrivateIp", "PublicIp", "PrivateDnsName", "PublicDnsName"}
_NO_EQUIVALENT = (
    *("DisableApiTermination", "KernelId", "Monitoring", "PlacementGroupName"),
    *("RamDiskId", "SourceDestCheck", "Tenancy"),
)
_CONSTANT: Properties = {
    **dict.fromkeys(("name", "tags", "config_drive", "admin_pass", "diskConfig", server_disks.OLD)),
    "flavor_update_policy": "RESIZE",
    "image_update_policy": "REPLACE",
    "user_data_update_policy": "REPLACE",
}


class Instance(ServerBase):
    updates_metadata = True
    property_names = {
        "ImageId": "image",
        "InstanceType": "flavor",
        "NetworkInterfaces": "networks",
        "SubnetId": "networks",
        "PrivateIpAddress": "networks",
        "SecurityGroups": "security_groups",
        "SecurityGroupIds": "security_groups",
        "Tags": "metadata",
        "UserData": "user_data",
        "Volumes": server_disks.NEW,
    }

    def to_spec(self, properties: Properties) -> Properties:
        groups = [*_listed(properties["SecurityGroups"]), *_listed(properties["SecurityGroupIds"])]
        return _CONSTANT | {
            "image": properties["ImageId"],
            "flavor": properties["InstanceType"],
            "key_name": properties["KeyName"],
            "availability_zone": properties["AvailabilityZone"],
            "user_data": properties["UserData"],
            "security_groups": groups,
            "networks": _networks(properties),
            "metadata": {tag.get("Key"): tag.get("Value") for tag in entries(properties["Tags"])},
            "scheduler_hints": _hints(properties["NovaSchedulerHints"]),
            server_disks.NEW: _devices(properties),
        }

    def from_spec(self, properties: Properties, spec: Properties) -> Properties | None:
        volumes = server_disks.volumes_named(spec)
        less = properties | {
            "Volumes": [
                volume for volume in properties["Volumes"] or () if volume["VolumeId"] in volumes
            ]
        }
        if spec["networks"] == _networks(properties):
            return less
        ports = [nic["port"] for nic in server_nics.nics(spec) if nic.get("port")]
        return less | {"NetworkInterfaces": ports or [_NO_INTERFACE]}

    def spelled(self, properties: Properties, observed: Properties) -> Properties:
        names = {
            "image": "ImageId",
            "flavor": "InstanceType",
            "key_name": "KeyName",
            "availability_zone": "AvailabilityZone",
            "security_groups": self._property_name(properties, "security_groups"),
        }
        spelled = {name: observed[key] for key, name in names.items() if key in observed}
        spelled["Tags"] = [{"Key": k, "Value": v} for k, v in observed["metadata"].items()]
        spelled["Volumes"] = [
            present(VolumeId=volume, Device=device.get("device_name"))
            for volume, device in server_disks.removable_volumes(observed).items()
        ]
        nics = server_nics.nics(observed)
        if properties["NetworkInterfaces"] or any(nic.get("port") for nic in nics):
            spelled["NetworkInterfaces"] = [nic.get("port") for nic in nics]
        if "networks" in observed and not properties["NetworkInterfaces"]:
            only = nics[0] if len(nics) == 1 else {}
            spelled["SubnetId"] = only.get("subnet")
            spelled |= present(PrivateIpAddress=only.get("fixed_ip"))
        return spelled

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name == "Tags":  # Tags that others added are not drift.
            return all(tag in actual for tag in wanted)
        return super().matches(ctx, name, wanted, actual)

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        for name in _NO_EQUIVALENT:
            if properties[name] is not None:
                yield PropertyIssue(f"OpenStack has nothing like {name}", name, "take it out")
        if properties["PrivateIpAddress"] and not properties["SubnetId"]:
            yield PropertyIssue("PrivateIpAddress needs a SubnetId", "PrivateIpAddress")
        if properties["NetworkInterfaces"] and properties["SubnetId"]:
            message = "SubnetId has no effect beside NetworkInterfaces"
            yield PropertyIssue(message, "SubnetId", severity="warning")
        for interface in _listed(properties["NetworkInterfaces"]):
            if isinstance(interface, dict) and not interface.get("NetworkInterfaceId"):
                yield PropertyIssue(
                    "each interface needs a NetworkInterfaceId", "NetworkInterfaces"
                )
        for mapping in entries(properties["BlockDeviceMappings"]):
            yield from _check_mapping(mapping)
        yield from agent.check_cfn_user_data(properties, "UserData")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        found = super().impact(before, after, changed)
        return replace(found, attributes=_ADDRESSES if found.attributes else set())

    async def user_data(self, ctx: Context) -> str:
        return agent.cfn_user_data(ctx, ctx.properties["UserData"] or "")

    async def create(self, ctx: Context) -> None:
        await super().create(ctx)
        await registration.register(ctx)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        if changed - {"@metadata"}:
            await super().update(ctx, changed)
        await registration.register(ctx)

    async def delete(self, ctx: Context) -> None:
        await registration.deregister(ctx)
        await super().delete(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name not in _ADDRESSES:
            found = await self.current(ctx)
            return found if name == "show" else found.get("OS-EXT-AZ:availability_zone")
        ports = await server_ports.with_addresses(ctx, self.to_spec(ctx.properties))
        addresses = server_attributes.fixed_addresses(ports)
        if name.startswith("Public"):
            floating = await server_attributes.floating_addresses(ctx.cloud, ports)
            addresses = [
                floating_ip["floating_ip_address"] for floating_ip in floating
            ] or addresses
        return addresses[0] if addresses else "0.0.0.0"


_NO_INTERFACE = {"NetworkInterfaceId": None}
"""Means "no network", after the instance has handed over its last port."""


def _listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value] if value else []


def _networks(properties: Properties) -> list[Properties] | None:
    interfaces = _listed(properties["NetworkInterfaces"])
    if interfaces == [_NO_INTERFACE]:
        return list(server_nics.UNPLUGGED)
    if not interfaces:
        subnet, address = properties["SubnetId"], properties["PrivateIpAddress"]
        return [{"subnet": subnet, "fixed_ip": address}] if subnet else None
    ordered = []
    for position, each in enumerate(interfaces):
        spelled = each if isinstance(each, dict) else {"NetworkInterfaceId": each}
        index = str(spelled.get("DeviceIndex"))
        ordered.append(
            (int(index) if index.isdecimal() else position, spelled.get("NetworkInterfaceId"))
        )
    return [{"port": port} for _, port in sorted(ordered, key=lambda place: place[0])]


def _hints(pairs: Value) -> Properties:
    """A key that is given several times has a list of values."""
    values: dict[Value, list[Value]] = {}
    for pair in entries(pairs):
        values.setdefault(pair.get("Key"), []).append(pair.get("Value"))
    return {key: each[0] if len(each) == 1 else each for key, each in values.items()}


def _devices(properties: Properties) -> list[Properties]:
    devices = [
        {"volume_id": volume.get("VolumeId"), "device_name": volume.get("Device"), "boot_index": -1}
        for volume in entries(properties["Volumes"])
    ]
    for mapping in entries(properties["BlockDeviceMappings"]):
        if isinstance(disk := mapping.get("Ebs"), dict):
            size = str(disk.get("VolumeSize"))
            devices.append(
                {
                    "device_name": mapping["DeviceName"],
                    "boot_index": 0 if mapping["DeviceName"] in ("vda", "/dev/vda") else -1,
                    "snapshot_id": disk.get("SnapshotId"),
                    "volume_size": int(size) if size.isdecimal() else None,
                    "volume_type": disk.get("VolumeType"),
                    "delete_on_termination": disk.get("DeleteOnTermination"),
                }
            )
    return devices


def _check_mapping(mapping: Properties) -> Iterator[PropertyIssue]:
    disk = mapping.get("Ebs")
    if not mapping or isinstance(disk, Unknown):
        return
    given = {**mapping, **(disk or {})}
    for key in ("NoDevice", "VirtualName", "Iops"):
        if given.get(key) is not None:
            yield PropertyIssue(
                f"OpenStack has nothing like {key}", "BlockDeviceMappings", "take it out"
            )
    if not given.get("SnapshotId"):
        yield PropertyIssue("each mapping needs Ebs with a SnapshotId", "BlockDeviceMappings")
    if isinstance(size := given.get("VolumeSize"), str) and not size.isdecimal():
        yield PropertyIssue("VolumeSize has to be a whole number of GB", "BlockDeviceMappings")
