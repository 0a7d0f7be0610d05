"""Selects objects by tag or project. Each object is checked here, as a cloud may ignore filters."""

from collections.abc import Sequence

from stoker.model.cloud import Cloud
from stoker.model.errors import Refused
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.kinds import INTERFACE, KINDS, Item

_UNLISTED_SERVICES = (
    "alarming",
    "baremetal",
    "container-infrastructure-management",
    "database",
    "message",
    "reservation",
    "workflow",
)
# Neutron gives these to every project, and would create them again at once.
_PROJECT_DEFAULTS = {
    "security group": ("default",),
    "firewall group": ("default",),
    "firewall policy": ("default ingress", "default egress"),
    "firewall rule": (
        "default ingress ipv4",
        "default ingress ipv6",
        "default egress ipv4",
        "default egress ipv6",
    ),
}


class Selector:
    whole_project = False
    reads_metadata = False
    notes: Sequence[str] = ()
    deleting_stack_id: str | None = None
    """The ID of a stack that is being deleted, whose links need not be kept."""

    def kinds(self) -> list[str]:
        """The kinds to list."""
        return [name for name, kind in KINDS.items() if kind.markable or self.whole_project]

    def borrowed_tags(self) -> dict[str, str]:
        """By kind, the tag to remove from objects that belong to the user and are kept."""
        return {}

    def select(self, graph: DependencyGraph) -> dict[Item, str]:
        """The selected items, each with the reason. All are in the token's project."""
        own = (item for item in graph.inventory.everything() if graph.is_own(item))
        unmarkable = KINDS.keys() - set(self.kinds())
        return {
            item: why for item in own if item.kind not in unmarkable and (why := self.why(item))
        }

    def why(self, item: Item) -> str | None:
        raise NotImplementedError


class TagSelector(Selector):
    def __init__(self, tag: str) -> None:
        if not tag.strip() or not all(part.strip() for part in tag.split("=", 1)):
            raise Refused(
                f"The tag {tag!r} is empty, or has an empty key or value.",
                hint="Is a shell variable unset? To take everything, use --project.",
            )
        self._tag = tag
        self._key, _, self._value = tag.partition("=")
        self.reads_metadata = bool(self._value)

    def why(self, item: Item) -> str | None:
        if not is_object(item):
            return None
        if self._tag in item.tags:
            return f"tagged {self._tag}"
        if self._value and item.metadata(self._key) == self._value:
            return f"its metadata has {self._tag}"
        return None


class ProjectSelector(Selector):
    whole_project = True

    def __init__(self, project: str, cloud: Cloud) -> None:
        if project not in (cloud.project_name, cloud.project_id):
            raise Refused(
                f"These credentials are for the project {cloud.project_name}, not {project!r}.",
                hint="A sweep takes only the token's own project. Choose others with --os-cloud.",
            )
        self._name = cloud.project_name
        if others := [service for service in _UNLISTED_SERVICES if cloud.endpoint(service)]:
            self.notes = [f"A sweep does not list what these services hold: {', '.join(others)}."]

    def why(self, item: Item) -> str | None:
        if item.kind not in KINDS or item.name in _PROJECT_DEFAULTS.get(item.kind, ()):
            return None
        return f"in project {self._name}"


def is_object(item: Item) -> bool:
    """Whether the item can have tags or metadata. A router interface has those of its port."""
    return item.kind in KINDS or item.kind == INTERFACE
