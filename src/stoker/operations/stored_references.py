"""Searches the other stacks' stored properties for references to some objects.

Properties are encrypted, so what is read from them is cached until the stack's record changes.
A stack of another project is decoded only if its text has one of the IDs.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from stoker.engine.inventory import SHORTEST_UNIQUE_ID, Inventory
from stoker.engine.plan.other_stacks import references_in
from stoker.model.instance import Status
from stoker.model.resource import TypeCatalogue
from stoker.model.stack import Stack
from stoker.model.usage import OutsideReferences, Reference, Use
from stoker.store import Store, codec
from stoker.store.contents import hashes_of


@dataclass(slots=True)
class _Summary:
    """One version of a stack. The last two fields are read when they are first needed."""

    record: str
    id: str
    project_id: str
    is_running: bool
    """Its instances may change while its record stays the same."""
    hashes: Sequence[int] | None = None
    references: list[Reference] | None = None


_BY_RECORD: WeakKeyDictionary[Store, dict[str, _Summary]] = WeakKeyDictionary()


class StoredReferences(OutsideReferences):
    def __init__(
        self,
        store: Store,
        catalogue: TypeCatalogue,
        project_id: str,
        ignored_ids: Set[str],
        as_use: Callable[[Stack, Reference], Use],
    ) -> None:
        self._store = store
        self._catalogue = catalogue
        self._project_id = project_id
        self._as_use = as_use
        cached, records = _BY_RECORD.get(store, {}), store.contents.stack_records()
        stacks = [cached.get(record) or _summarize(record) for record in records]
        _BY_RECORD[store] = {stack.record: stack for stack in stacks if not stack.is_running}
        self._stacks = [stack for stack in stacks if stack.id not in ignored_ids]

    def kinds(self) -> Set[str]:
        return {
            reference.kind
            for stack in self._stacks
            if stack.project_id == self._project_id
            for reference in self._references(stack)
            if reference.kind
        }

    def to(self, ids: Set[str]) -> Sequence[Use]:
        self._read_hashes()
        wanted = hashes_of(ids, SHORTEST_UNIQUE_ID)
        return [
            self._as_use(codec.decode(Stack, stack.record), reference)
            for stack in self._stacks
            if self._may_mention(stack, wanted)
            for reference in self._references(stack)
            if reference.id in ids
        ]

    def _may_mention(self, stack: _Summary, hashes: Set[int]) -> bool:
        if stack.project_id == self._project_id or stack.hashes is None:
            return True
        return not hashes.isdisjoint(stack.hashes)

    def _read_hashes(self) -> None:
        unread = [
            stack
            for stack in self._stacks
            if stack.hashes is None and stack.project_id != self._project_id
        ]
        read = self._store.contents.string_hashes([each.id for each in unread], SHORTEST_UNIQUE_ID)
        for stack, hashes in zip(unread, read, strict=True):
            stack.hashes = hashes

    def _references(self, stack: _Summary) -> list[Reference]:
        if stack.references is None:
            instances = self._store.instances(stack.id)
            known = [instance for instance in instances if self._catalogue.get(instance.kind)]
            stack.references = list(references_in(Inventory(known, self._catalogue)))
        return stack.references


def _summarize(record: str) -> _Summary:
    stack = codec.decode(Stack, record)
    return _Summary(record, stack.id, stack.project_id, stack.status is Status.IN_PROGRESS)
