"""The state and the cloud that operations work on. Each is opened when first needed."""

import os
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from stoker.model.errors import Ambiguous, NotFound
from stoker.model.masking import secret_names
from stoker.model.revision import Author
from stoker.model.shell import shell_option
from stoker.model.stack import Stack
from stoker.model.stack_writer import StackWriter
from stoker.operations.lock_wait import LockWait

if TYPE_CHECKING:
    from stoker.cloud import Connection
    from stoker.engine.session import Session
    from stoker.model.assertion import Assertion
    from stoker.model.resource import GuestUrls, TypeCatalogue
    from stoker.sandbox import Sandbox
    from stoker.store import Store
    from stoker.store.key_location import KeyVault
    from stoker.store.location import Location

SANDBOX = "sandbox"
"""The name of the cloud, for stacks that are in the sandbox."""


class Workspace:
    def __init__(
        self,
        state: "str | Store | None" = None,
        *,
        cloud: "str | Mapping[str, Any] | Connection | None" = None,
        sandbox: "bool | Sandbox" = False,
        region: str | None = None,
        ready_timeout: float = 120,
    ) -> None:
        """`close` does not close a store, connection or sandbox that the caller gave."""
        self.guest_urls: GuestUrls | None = None
        self.names_other_projects = True
        """Whether a message may name a stack of another project."""
        self.lock_wait = LockWait()
        self.declared_protections: Sequence[str] = ()
        """The stack's `protect` patterns, in the workspace of a project's stack."""
        self.rules: Sequence[Assertion] = ()
        """The assertions that every plan must meet."""
        self.forbidden_types: Sequence[str] = ()
        """Patterns of the types that no template may use."""
        self.closed_with: list[Workspace] = []
        """The workspaces that were opened for the other clouds of a project."""
        self._state = state
        self._cloud = cloud
        self._sandbox = sandbox
        self._region = region
        self.ready_timeout = ready_timeout
        self._connection = None if isinstance(cloud, str | Mapping) else cloud

    @property
    def in_sandbox(self) -> bool:
        return self._sandbox is not False

    @cached_property
    def store(self) -> "Store":
        from stoker.store import Store

        return self._state if isinstance(self._state, Store) else Store(self._state, self.key_vault)

    def key_vault(self) -> "KeyVault":
        """Barbican, for the state's key. It is never the sandbox's, which may be reset."""
        from stoker.operations.barbican_key import BarbicanKeyVault

        is_account = isinstance(self._cloud, str | Mapping) and not self.in_sandbox
        account = cast("str | Mapping[str, Any]", self._cloud) if is_account else None
        return BarbicanKeyVault(account, self._region, self.ready_timeout)

    @contextmanager
    def read_only_state(self) -> Iterator[None]:
        """In the block, a state that is not open yet cannot be written, created or upgraded."""
        from stoker.store import Store
        from stoker.store.read_only import open_read_only

        if "store" in vars(self) or isinstance(self._state, Store):
            yield
            return
        self.store = open_read_only(self._state, self.key_vault)
        try:
            yield
        finally:
            vars(self).pop("store").close()

    @property
    def state_location(self) -> "Location":
        """Unlike `store`, this does not open or create the state."""
        from stoker.store import Store
        from stoker.store.location import locate

        return self._state.location if isinstance(self._state, Store) else locate(self._state)

    @cached_property
    def catalogue(self) -> "TypeCatalogue":
        from stoker.resources import catalogue

        return catalogue()

    @cached_property
    def sandbox(self) -> "Sandbox":
        """The given sandbox, or else a sandbox whose file is beside the state database."""
        from stoker.model.clock import now
        from stoker.sandbox import Sandbox

        if isinstance(self._sandbox, Sandbox):
            return self._sandbox
        return Sandbox(self.sandbox_file, clock=now)

    @property
    def sandbox_file(self) -> Path | None:
        directory = self.store.directory
        return directory and directory / "sandbox.db"

    @property
    def has_no_cloud(self) -> bool:
        """Whether the caller chose no cloud, so that the OS_* variables decide."""
        return self._cloud is None and not self.in_sandbox

    def with_cloud(self, cloud: str, region: str | None) -> "Workspace":
        """The same state, with another cloud."""
        region = self._region or region
        other = Workspace(self.store, cloud=cloud, region=region, ready_timeout=self.ready_timeout)
        other.lock_wait, other.rules = self.lock_wait, self.rules
        return other

    @property
    def chosen_cloud(self) -> tuple[str | None, str | None]:
        """The names of the cloud and the region, where the caller gave them."""
        return self._cloud if isinstance(self._cloud, str) else None, self._region

    def in_location(self, cloud: str | None, region: str | None) -> "Workspace":
        """A workspace only for signing in. Where a name is None, this workspace's choice stays."""
        cloud_or_own, region = cloud or self._cloud, region or self._region
        return Workspace(cloud=cloud_or_own, region=region, ready_timeout=self.ready_timeout)

    async def connect(self) -> "Connection":
        if self._connection is None:
            self._connection = await self._sign_in()
        return self._connection

    async def _sign_in(self) -> "Connection":
        from stoker.cloud import connect

        cloud, transport = self._cloud, None
        assert cloud is None or isinstance(cloud, str | Mapping)
        if self.in_sandbox:
            transport = self.sandbox
            account = cloud if isinstance(cloud, Mapping) else transport.credentials()
            cloud = {**account, "name": SANDBOX}
        return await connect(
            cloud, transport=transport, region=self._region, ready_timeout=self.ready_timeout
        )

    async def close(self) -> None:
        for other in self.closed_with:
            await other.close()
        if self._connection and self._connection is not self._cloud:
            await self._connection.close()
            self._connection = None
        if self._sandbox is True and "sandbox" in vars(self):
            vars(self).pop("sandbox").close()
        if "store" in vars(self) and self.store is not self._state:
            vars(self).pop("store").close()

    def visible(self, *, name: str | None = None, deleted: bool = False) -> list[Stack]:
        stacks = self.store.stacks(name=name, deleted=deleted)
        return [stack for stack in stacks if stack.cloud == SANDBOX] if self.in_sandbox else stacks

    def find(self, name: str, *, deleted: bool = False) -> Stack:
        """By name or ID, from the state alone. `deleted` also allows the last deleted stack."""
        matches = self.visible(name=name)
        if not matches and (stack := self.store.stack(name)) and (deleted or not stack.deleted_at):
            return stack
        if not matches and deleted:
            matches = self.visible(name=name, deleted=True)[-1:]
        if not matches:
            raise NotFound(f"There is no stack named {name}.", hint="`stoker list` shows them all.")
        for wanted in self._location_filters():
            matches = [
                stack for stack in matches if wanted.items() <= _location(stack).items()
            ] or matches
        if len(matches) > 1 and not self.in_sandbox:
            matches = [stack for stack in matches if stack.cloud != SANDBOX] or matches
        if len(matches) > 1:
            locations = "; ".join(
                f"{stack.id} in {stack.cloud}/{stack.project_name}/{stack.region}"
                for stack in matches
            )
            raise Ambiguous(
                f"Several stacks are named {name}: {locations}.",
                hint="Choose one with --os-cloud, or give its ID.",
            )
        return matches[0]

    def _location_filters(self) -> list[dict[str, Any]]:
        """The filters that choose between stacks of the same name, in order."""
        if self._connection:
            return [{"project_id": self._connection.project_id, "region": self._connection.region}]
        cloud = self._cloud if isinstance(self._cloud, str) else os.environ.get("OS_CLOUD")
        return [
            {"cloud": cloud},
            {"project_id": os.environ.get("OS_PROJECT_ID")},
            {"project_name": os.environ.get("OS_PROJECT_NAME")},
            {"region": self._region or os.environ.get("OS_REGION_NAME")},
        ]

    def stacks_named(self, cloud: "Connection", name: str) -> list[Stack]:
        """The stacks of this name in the project and region, oldest first, deleted or not."""
        return self.store.stacks(
            name=name, project_id=cloud.project_id, region=cloud.region, deleted=True
        )

    def find_in_project(self, cloud: "Connection", name: str, *, deleted: bool = False) -> Stack:
        """As `find`, but only a stack that these credentials can act on."""
        named = self.stacks_named(cloud, name)
        if live := [stack for stack in named if not stack.deleted_at]:
            return live[-1]
        stack = named[-1] if named and deleted else self.find(name)
        if (stack.project_id, stack.region) == (cloud.project_id, cloud.region):
            return stack
        option = "--sandbox" if stack.cloud == SANDBOX else shell_option("--os-cloud", stack.cloud)
        raise NotFound(
            f"Stack {name} is in the project {stack.project_name} and region {stack.region}, "
            f"but these credentials are for {cloud.project_name} and {cloud.region}.",
            hint=f"It was last reached with {option}.",
        )

    @asynccontextmanager
    async def lock(self, place: "Connection | Stack", name: str) -> AsyncIterator[StackWriter]:
        """Lock the stack of this name in a project and region, waiting as `lock_wait` says."""
        acquire = partial(self.store.lock, place.project_id, place.region, name)
        with ExitStack() as held:
            yield await self.lock_wait.retry(lambda: held.enter_context(acquire()))

    @contextmanager
    def lock_stored(self, stack: Stack) -> Iterator[StackWriter]:
        """As `lock`, with no cloud. It blocks while it waits."""
        acquire = partial(self.store.lock, stack.project_id, stack.region, stack.name)
        with ExitStack() as held:
            yield self.lock_wait.retry_blocking(lambda: held.enter_context(acquire()))

    @contextmanager
    def editing(self, name: str, operation: str, note: str) -> Iterator[tuple[Stack, StackWriter]]:
        """Lock a stack for a change to its state alone. The caller commits the stack's row."""
        unlocked = self.find(name)
        with self.lock_stored(unlocked) as writer:
            stack = self.find(unlocked.id)
            stack.revision += 1
            yield stack, self.recording(writer, operation, note)

    def recording(self, writer: StackWriter, operation: str, note: str = "") -> StackWriter:
        """A writer that adds a revision when it commits the stack's row."""
        from stoker.operations.history.recording import Draft, RevisionWriter

        return RevisionWriter(self.store, writer, Draft(operation, note, self.author))

    @property
    def author(self) -> Author | None:
        """The user who has signed in, if any has."""
        cloud = self._connection
        return Author(cloud.user_id, cloud.user_name) if cloud else None

    def session(
        self, stack: Stack, cloud: "Connection", deleted_with: Collection[str] = ()
    ) -> "Session":
        """`deleted_with` are the IDs of other stacks whose uses of this stack are ignored."""
        from stoker.engine.session import Session
        from stoker.model.progress import Observer
        from stoker.model.resource import GuestUrls
        from stoker.operations.other_stacks import StoredStacks

        store = self.store
        session = Session(
            stack,
            store.detail(stack.id),
            store.instances(stack.id),
            catalogue=self.catalogue,
            cloud=cloud,
            documents=store.documents(stack.project_id),
            guest_urls=self.guest_urls or GuestUrls(),
            observer=Observer(),
            secret_names=partial(self.secret_names, stack.project_id),
        )
        session.rules, session.forbidden_types = self.rules, self.forbidden_types
        session.other_stacks = StoredStacks(
            store,
            self.catalogue,
            stack,
            names_other_projects=self.names_other_projects,
            ignored_ids=deleted_with,
        )
        return session

    @asynccontextmanager
    async def reading(self, stack: Stack) -> AsyncIterator["Session"]:
        """A session that only reads. If no cloud was chosen, it uses the stack's last cloud."""
        workspace = self
        if self.has_no_cloud and not cloud_is_in_environment():
            in_sandbox = stack.cloud == SANDBOX
            workspace = (
                Workspace(self.store, sandbox=True)
                if in_sandbox
                else self.with_cloud(stack.cloud, stack.region)
            )
        try:
            cloud = await workspace.connect()
            yield workspace.session(workspace.find_in_project(cloud, stack.id), cloud)
        finally:
            if workspace is not self:
                await workspace.close()

    def with_allowed_data_loss(self, patterns: Sequence[str]) -> Sequence[str]:
        """The caller's patterns, and any that a project file gives for the stack."""
        return patterns

    def secret_names(self, project_id: str) -> set[str]:
        """The secret values that the project's stacks use as names of objects."""
        return secret_names(self.store.contents.with_secrets(project_id))


def cloud_is_in_environment() -> bool:
    return bool(os.environ.get("OS_CLOUD") or os.environ.get("OS_AUTH_URL"))


def _location(stack: Stack) -> dict[str, str]:
    fields = ("cloud", "project_id", "project_name", "region")
    return {name: getattr(stack, name) for name in fields}
