"""AWS::AutoScaling::LaunchConfiguration: only a definition, which its groups read."""

from collections.abc import Iterable, Set

from stoker.model.diagnostics import Remark
from stoker.model.resource import Impact, ResourceType
from stoker.model.values import Properties, select


class LaunchConfiguration(ResourceType):
    updates_metadata = True

    def check(self, properties: Properties) -> Iterable[Remark]:
        if properties["InstanceId"]:
            yield Remark(
                "an instance cannot be copied", "InstanceId", "give ImageId and InstanceType"
            )
        elif not properties["ImageId"] or not properties["InstanceType"]:
            yield Remark("ImageId and InstanceType are required")
        mappings = properties["BlockDeviceMappings"]
        for mapping in mappings if isinstance(mappings, list) else ():
            if not select(mapping, ["Ebs", "SnapshotId"]):
                yield Remark("each mapping needs Ebs, with a SnapshotId", "BlockDeviceMappings")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(replace=changed)
