"""The hooks by which a type rebuilds its private data when a stack is imported from Heat."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from stoker.model.instance import Instance
from stoker.model.resource import Context, ResourceType
from stoker.model.values import Value

RENEW = "once guests can reach Stoker, renew it with `stoker up --replace`"
AGENT_POLLS_HEAT = (
    "any agent on it still polls Heat, so it will see no new deployment",
    "replace the server before you change its deployments",
)


@dataclass(slots=True)
class HeatResource:
    physical_id: str
    attributes: Mapping[str, Value] = field(default_factory=dict)
    """Read only if the type `generates_values`."""


class ImportHooks(ResourceType):
    """A base class for the types that need more from Heat than a physical ID."""

    generates_values: ClassVar[bool] = False
    """The attributes cannot be read from the cloud, so Heat's values are copied."""
    attributes_in_data: ClassVar[bool] = False
    """The copied attributes also go into the private data, under the same names."""

    async def import_from_heat(
        self, ctx: Context, instance: Instance, source: HeatResource
    ) -> None:
        """Record what `create` would have recorded. This must not write to the cloud."""

    def import_warning(self, ctx: Context) -> tuple[str, str] | None:
        """A warning that the resource still depends on Heat, and the user's next step."""
        return None
