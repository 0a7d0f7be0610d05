"""Which objects were asked for. Each is judged by what it says of itself, never by a filter."""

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


class Selector:
    whole_project = False
    reads_metadata = False
    notes: Sequence[str] = ()
    acts_for: str | None = None
    """The ID of a stack that is being deleted, and so need not keep its links."""

    def kinds(self) -> list[str]:
        """Those to list."""
        return [name for name, kind in KINDS.items() if kind.markable or self.whole_project]

    def borrowed_tags(self) -> dict[str, str]:
        """By kind, the tag on objects that are the user's, and are to be given back unmarked."""
        return {}

    def choose(self, web: DependencyGraph) -> dict[Item, str]:
        """The chosen, each with the reason. All of them are in the token's project."""
        own = (each for each in web.survey.everything() if web.is_own(each))
        unmarkable = KINDS.keys() - set(self.kinds())
        return {e: why for e in own if e.kind not in unmarkable and (why := self.why(e))}

    def why(self, item: Item) -> str | None:
        raise NotImplementedError


class Tagged(Selector):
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


class WholeProject(Selector):
    whole_project = True

    def __init__(self, project: str, cloud: Cloud) -> None:
        if project not in (cloud.project_name, cloud.project_id):
            raise Refused(
                f"These credentials are for the project {cloud.project_name}, not {project!r}.",
                hint="A sweep takes only the token's own project. Choose others with --os-cloud.",
            )
        self._name = cloud.project_name
        if others := [each for each in _UNLISTED_SERVICES if cloud.endpoint(each)]:
            self.notes = [f"A sweep does not list what these services hold: {', '.join(others)}."]

    def why(self, item: Item) -> str | None:
        # Neutron would make this group again at once.
        if item.kind not in KINDS or (item.kind, item.name) == ("security group", "default"):
            return None
        return f"in project {self._name}"


def is_object(item: Item) -> bool:
    """Whether it can bear a mark of its own. An interface bears its port's."""
    return item.kind in KINDS or item.kind == INTERFACE
