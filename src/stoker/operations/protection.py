"""Protects a stack or a resource from replacement and deletion, or lifts that protection."""

from stoker.model.errors import NotFound
from stoker.model.stack_writer import JournalEntry
from stoker.operations.workspace import Workspace


def set_protection(workspace: Workspace, name: str, path: str, *, protected: bool) -> None:
    """The empty path is the whole stack."""
    store = workspace.store
    operation = "protect" if protected else "unprotect"
    with workspace.editing(name, operation, path) as (stack, writer):
        detail = store.detail(stack.id)
        if protected and path and not store.instances(stack.id, path=path):
            raise NotFound(
                f"Stack {name} has no resource {path!r}.",
                hint=f"`stoker resources {name}` lists them.",
            )
        if protected:
            detail.protected = sorted({*detail.protected, path})
        elif path and path not in detail.protections:
            raise NotFound(
                f"{path} has no protection of its own.",
                hint=f"`stoker show {name}` says what is protected.",
            )
        else:
            for paths in (detail.protected, detail.project_protected):
                paths[:] = [other for other in paths if path and other != path]
        writer.commit(JournalEntry(stack, stack_changed=True, detail=detail))
