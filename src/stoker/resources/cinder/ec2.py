"""AWS::EC2::Volume and AWS::EC2::VolumeAttachment."""

from collections.abc import Iterator

from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.cinder.attachment import VolumeAttachment
from stoker.resources.cinder.volume import Volume
from stoker.resources.ordering import entries
from stoker.resources.rest import RestType


class Ec2Volume(Volume):
    named_as = None

    fields = {**Volume.fields, "AvailabilityZone": "availability_zone", "Size": "size"}

    def to_spec(self, properties: Properties) -> Properties:
        """What AWS calls a snapshot is a backup in Cinder."""
        return dict.fromkeys(("volume_type", "scheduler_hints", "read_only")) | {
            "availability_zone": properties["AvailabilityZone"],
            "size": properties["Size"],
            "backup_id": properties["SnapshotId"],
            "metadata": {tag.get("Key"): tag.get("Value") for tag in entries(properties["Tags"])},
        }

    def check(self, properties: Properties) -> Iterator[PropertyIssue]:
        if not properties["Size"] and not properties["SnapshotId"]:
            yield PropertyIssue("a volume needs a Size or a SnapshotId", "Size")

    async def observe(self, ctx: Context) -> Properties:
        return await RestType.observe(self, ctx)

    def wanted(self, ctx: Context) -> Properties:
        return RestType.wanted(self, ctx)


class Ec2VolumeAttachment(VolumeAttachment):
    property_names = {"server": "InstanceId", "volume": "VolumeId", "device": "Device"}
