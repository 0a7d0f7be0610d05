"""Finds the resource in the state that already owns a cloud object."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stoker.engine.session import Session
from stoker.model.cloud import Json
from stoker.model.instance import Instance, Phase
from stoker.model.stack import Stack
from stoker.model.values import Properties, leaves, reveal
from stoker.resources.link import LinkType
from stoker.resources.neutron.port_roles import has_compute_owner
from stoker.resources.nova import server_disks
from stoker.resources.rest import RestType

if TYPE_CHECKING:
    from stoker.store import Store

_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ObjectOwner:
    stack: Stack
    instance: Instance


class OwnerIndex:
    """The owner of each object. Parts are not indexed by ID, so this reads the whole project."""

    def __init__(self, store: "Store", session: Session) -> None:
        self._store, self._session = store, session
        self._by_key: dict[Hashable, list[ObjectOwner]] = defaultdict(list)
        for stack in store.stacks(project_id=session.stack.project_id):
            for instance in store.instances(stack.id):
                self.add(ObjectOwner(stack, instance))

    def add(self, owner: ObjectOwner) -> None:
        for _, key in self._objects(owner):
            self._by_key[key].append(owner)

    def conflict(self, instance: Instance) -> tuple[str, ObjectOwner] | None:
        """An ID that the instance claims, as its own or a part's, and that ID's other owner."""
        for id, key in self._objects(ObjectOwner(self._session.stack, instance)):
            for owner in self._by_key[key] or self._in_other_projects(id, key):
                if owner.instance.uid != instance.uid:
                    return id, owner
        return None

    def server_created_with(self, body: Json) -> ObjectOwner | None:
        """Another stack's server, if this is a port or a boot volume that Nova created for it.

        The state has no ID for these objects, but Nova deletes them with the server.
        """
        is_port = has_compute_owner(body)
        if is_port:
            server_ids = [body["device_id"]]
        elif body.get("bootable") == "true":
            server_ids = [attachment["server_id"] for attachment in body["attachments"]]
        else:
            return None
        for owner in (
            candidate for id in server_ids for key in _uuids(id) for candidate in self._by_key[key]
        ):
            properties = reveal(owner.instance.properties)
            is_named = body["id"] in leaves(properties)
            could_be_created = is_port or server_disks.volumes_made(properties)
            if could_be_created and not is_named and owner.stack.id != self._session.stack.id:
                return owner
        return None

    def _in_other_projects(self, id: str, key: Hashable) -> Iterator[ObjectOwner]:
        """An admin's stack can own objects of this project, and objects of no project."""
        if not _UUID.search(id):
            return
        for stack_id, instance in self._store.find_instances(id):
            if (stack := self._store.stack(stack_id)) and not stack.deleted_at:
                owner = ObjectOwner(stack, instance)
                if any(key == other for _, other in self._objects(owner)):
                    yield owner

    def _objects(self, owner: ObjectOwner) -> Iterator[tuple[str, Hashable]]:
        """Each ID that the instance owns, with a key that all spellings of that ID share."""
        instance = owner.instance
        is_borrowed = instance.external or instance.data.get("borrowed")
        if is_borrowed or instance.is_scope or instance.phase is Phase.TOMBSTONE:
            return
        type = self._session.catalogue.get(instance.kind)
        service, region = type.service if type else None, instance.region or owner.stack.region
        collection = type.collection.path if isinstance(type, RestType) else None
        versions = [_named_uuids(each) for each in (instance.properties, *instance.attempted)]
        for id in filter(
            None, [instance.physical_id, *(intent.id for intent in instance.intents.values())]
        ):
            uuids = _uuids(id)
            # After unfinished work, the ID may belong to earlier properties.
            named = max(versions, key=lambda version: len(version.intersection(uuids)))
            if isinstance(type, LinkType):
                # The routes of one router differ only in the rest of their IDs.
                yield id, (service, uuids, _UUID.sub("", id), named)
            elif not collection and named.intersection(uuids):
                # An attachment has its volume's ID, but owns only the link between the two ends.
                yield id, (service, uuids, named)
            elif uuids and _UUID.fullmatch(id.rstrip("/").rpartition("/")[2].strip()):
                yield id, uuids[-1]  # Barbican's IDs are URLs, whose host can differ.
            elif service:
                yield id, (service, collection, region, id)


def _named_uuids(properties: Properties) -> frozenset[str]:
    texts = (leaf for leaf in leaves(reveal(properties)) if isinstance(leaf, str))
    return frozenset(uuid for text in texts for uuid in _uuids(text))


def _uuids(text: str) -> tuple[str, ...]:
    return tuple(match.replace("-", "").lower() for match in _UUID.findall(text))
