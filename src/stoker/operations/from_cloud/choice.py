"""Applies the user's selection to a project, together with the exclusions."""

from collections.abc import Container
from dataclasses import dataclass, field

from stoker.model.errors import Refused
from stoker.model.imports import ImportSelection
from stoker.operations.from_cloud import selection
from stoker.operations.from_cloud.exclusions import exclusions
from stoker.operations.from_cloud.project import Project
from stoker.operations.from_cloud.tofu_state import TofuResource, TofuState
from stoker.sweep.kinds import FORWARDING, INTERFACE, VOLUME_ATTACHMENT, Item
from stoker.sweep.owners import OwnerIndex
from stoker.sweep.selectors import TagSelector

_WITH_IMPLICIT_PARTS = ("server", "security group", INTERFACE)


@dataclass(frozen=True, slots=True)
class Choice:
    selected: set[Item]
    """Including those that are excluded, which the import reports."""
    excluded: dict[Item, str]
    names: dict[Item, str] = field(default_factory=dict)
    """The resource names that the other tool has."""
    tofu: dict[TofuResource, list[Item]] = field(default_factory=dict)


def choose(
    project: Project, owners: OwnerIndex, wanted: ImportSelection, tofu: TofuState | None
) -> Choice:
    if tofu:
        return _from_tofu(project, owners, tofu)
    excluded = exclusions(project, owners, frozenset())
    if wanted.server is not None:
        server = selection.server_named(project, wanted.server)
        if server in excluded:
            raise Refused(f"The {server} cannot be imported: {excluded[server]}.")
        items = [*selection.used_only_by(project, server, excluded)]
    elif wanted.tag is not None:
        items = selection.tagged(project, TagSelector(wanted.tag))
    else:
        items = selection.whole(project)
    return Choice(selection.with_followers(project, items, excluded), excluded)


def _from_tofu(project: Project, owners: OwnerIndex, state: TofuState) -> Choice:
    found = state.items(project)
    names = {
        item: resource.name
        for resource, items in found.items()
        for item in items
        if not resource.is_setting
    }
    excluded = exclusions(project, owners, names.keys())
    selected = set(names)
    for item in names.keys() - excluded.keys():
        forwardings = (each for each in project.followers[item] if each.kind == FORWARDING)
        for part in {*project.parts_of(item), *forwardings} - names.keys():
            selected.add(part)
            if not _is_implicit(project, state, names, part):
                excluded.setdefault(part, "the state file does not have it")
    return Choice(selected, excluded, names, found)


def _is_implicit(project: Project, state: TofuState, named: Container[Item], part: Item) -> bool:
    """A state has some parts without listing them, such as a port that Nova created."""
    if part.kind == VOLUME_ATTACHMENT:
        # Another program, such as Kubernetes, moves its own volumes from server to server.
        volume = project.get("volume", project.known[part]["volume_id"])
        assert volume
        is_made_by_nova = volume in project.parents or not volume.name
        return is_made_by_nova or volume in named or volume.id in state.borrowed_ids
    return project.parents[part].kind in _WITH_IMPLICIT_PARTS and part.id not in state.borrowed_ids
