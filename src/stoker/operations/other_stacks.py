"""Reads from the state what the other stacks own and use."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from stoker.model.instance import Phase
from stoker.model.resource import TypeCatalogue
from stoker.model.stack import Stack
from stoker.model.usage import OtherStacks, OutsideReferences, Reference, Use
from stoker.operations.stored_references import StoredReferences
from stoker.store import Store


class StoredStacks(OtherStacks):
    """Covers every project, since a network or an image can be shared between projects."""

    def __init__(
        self,
        store: Store,
        catalogue: TypeCatalogue,
        own: Stack,
        *,
        names_other_projects: bool,
        ignored_ids: Collection[str] = (),
    ) -> None:
        self._store = store
        self._catalogue = catalogue
        self._own = own
        self._names_other_projects = names_other_projects
        self._ignored_ids = ignored_ids

    def exist(self) -> bool:
        return any(map(self._is_other_stack, self._store.scan_stacks()))

    def references(self) -> OutsideReferences:
        ignored_ids = {self._own.id, *self._ignored_ids}
        return StoredReferences(
            self._store, self._catalogue, self._own.project_id, ignored_ids, self._use
        )

    def readers(self) -> Sequence[Use]:
        return [
            replace(self._use(stack, Reference(self._own.id, None, name)), output=link.output)
            for stack in filter(self._is_other_stack, self._store.readers(self._own.id))
            for name, link in self._store.detail(stack.id).links
            if link.stack_id == self._own.id
        ]

    def owner_of(self, *ids: str) -> Use | None:
        for id in filter(None, ids):
            for stack_id, instance in self._store.find_instances(id):
                if instance.external or instance.phase is Phase.TOMBSTONE:
                    continue
                stack = self._store.stack(stack_id)
                if stack and self._is_other_stack(stack):
                    return self._use(stack, Reference(id, None, instance.path))
        return None

    def _is_other_stack(self, stack: Stack) -> bool:
        return not (stack.deleted_at or stack.id == self._own.id or stack.id in self._ignored_ids)

    def _use(self, stack: Stack, reference: Reference) -> Use:
        in_project = stack.project_id == self._own.project_id
        return Use(stack, reference, may_be_named=in_project or self._names_other_projects)
