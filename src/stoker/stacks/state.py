"""`Stacks.state`: edits to the state itself. None of them changes a stack's objects."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.plan import Drift
from stoker.model.stack import Source
from stoker.operations.workspace import SANDBOX, Workspace

if TYPE_CHECKING:
    from stoker.store import Store


class State:
    """Edits to the state. Resources are given by path, such as `web/2/port`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @property
    def store(self) -> "Store":
        """The database, for Stoker's own guest listener. Its methods are not a stable API."""
        return self._workspace.store

    def read_only(self) -> AbstractContextManager[None]:
        """In the block, a state that is not open yet cannot be written, created or upgraded."""
        return self._workspace.read_only_state()

    @property
    def key_file(self) -> Path | None:
        """The file that holds the state's key, if the key comes from a file."""
        return self._workspace.store.key_file

    @property
    def key_source(self) -> str:
        """The key file's path, `STOKER_KEY`, or a description of the Barbican secret."""
        return self._workspace.store.key_source

    @property
    def sandbox_file(self) -> Path | None:
        """The sandbox's database, or None if the state is not a file."""
        return self._workspace.sandbox_file

    def init(self, *, barbican: bool = False) -> bool:
        """Give a new database its key, and return False if it has one already.

        With `barbican`, the key is stored as a secret of the cloud's project.
        """
        self._refuse_sandbox(barbican)
        return self._workspace.store.initialize(in_barbican=barbican)

    def move(self, name: str, old: str, new: str) -> None:
        """Give a resource or a whole nested stack another path. Its parent need not exist yet."""
        from stoker.operations import state_edits

        state_edits.move(self._workspace, name, old, new)

    async def adopt(self, name: str, resource: str, id: str, source: Source) -> Drift | None:
        """Adopt an object as a resource, and return how it differs from the template."""
        from stoker.operations import adopt_resource

        return await adopt_resource.adopt(self._workspace, name, resource, id, source)

    def forget(self, name: str, resource: str | None = None) -> list[str]:
        """Remove a resource or the stack from the state. Returns the IDs left in the cloud."""
        from stoker.operations import state_edits

        return state_edits.forget(self._workspace, name, resource)

    def readers(self, name: str) -> list[str]:
        """The names of the stacks that read an output of this stack."""
        stack = self._workspace.find(name)
        return sorted({reader.name for reader in self.store.readers(stack.id)})

    def export(self, name: str) -> str:
        """The whole stack as text, encrypted with the state's key."""
        from stoker.operations import export

        return export.export(self._workspace, name)

    def restore(self, exported: str | bytes, *, key_file: Path | None = None) -> str:
        """Store an exported stack and return its name. `key_file` is the exporting state's."""
        from stoker.operations import export

        return export.restore(self._workspace, exported, key_file)

    def rotate_key(self, *, barbican: bool | None = None) -> None:
        """Encrypt the whole state with a new key. `barbican` moves the key there, or to a file."""
        self._refuse_sandbox(barbican)
        self._workspace.store.rotate_key(in_barbican=barbican)

    def _refuse_sandbox(self, barbican: bool | None) -> None:
        if barbican and self._workspace.in_sandbox:
            raise Refused(
                "The sandbox cannot keep the state's key, because a reset would destroy the key.",
                hint="Choose a real cloud with --os-cloud.",
            )

    def purge(self, older_than: float) -> tuple[int, int]:
        """Drop deleted stacks and events older than this many seconds, and return both counts.

        This includes `purge_revisions`.
        """
        self.purge_revisions(older_than)
        purged = self._workspace.store.purge(now() - older_than)
        return purged.stacks, purged.events

    def purge_revisions(self, older_than: float) -> int:
        """Drop old revisions, and return their count. Each stack keeps its last good old one."""
        return self._workspace.store.revisions.trim(now() - older_than)

    def reset_sandbox(self) -> None:
        """Forget every stack in the sandbox, and delete the sandbox's file."""
        for stack in self._workspace.store.stacks():
            if stack.cloud == SANDBOX:
                self.forget(stack.id)
        for suffix in ("-wal", "-shm", "") if self.sandbox_file else ():
            Path(f"{self.sandbox_file}{suffix}").unlink(missing_ok=True)
