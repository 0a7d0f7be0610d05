"""AWS::EC2::Volume and AWS::EC2::VolumeAttachment."""

from collections.abc import Iterator

from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, Difference
from stoker.model.values import Properties
from stoker.resources.cinder.attachment import VolumeAttachment
from stoker.resources.cinder.volume import Volume
from stoker.resources.ordering import entries


class Ec2Volume(Volume):
    named_as = None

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

    async def drift(self, ctx: Context) -> list[Difference]:
        return []


class Ec2VolumeAttachment(VolumeAttachment):
    property_names = {"server": "InstanceId", "volume": "VolumeId", "device": "Device"}
