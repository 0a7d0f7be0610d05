"""The state and the cloud that the facade works on. Each is opened when first needed."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stoker.model.errors import Ambiguous, NotFound
from stoker.model.masking import secret_names
from stoker.model.shell import shell_option
from stoker.model.stack import Stack
from stoker.model.stack_writer import StackWriter

if TYPE_CHECKING:
    from stoker.cloud import Connection
    from stoker.engine.session import Session
    from stoker.model.resource import GuestUrls, TypeCatalogue
    from stoker.sandbox import Sandbox
    from stoker.store import Store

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
        """A store, connection or sandbox that is handed in is left open by `close`."""
        self.guest_urls: GuestUrls | None = None
        self.names_other_projects = True
        """Whether a message may name a stack of another project."""
        self._state = state
        self._cloud = cloud
        self._sandbox = sandbox
        self._region = region
        self._ready_timeout = ready_timeout
        self._connection = None if isinstance(cloud, str | Mapping) else cloud

    @property
    def in_sandbox(self) -> bool:
        return self._sandbox is not False

    @cached_property
    def store(self) -> "Store":
        from stoker.store import Store

        return self._state if isinstance(self._state, Store) else Store(self._state)

    @cached_property
    def catalogue(self) -> "TypeCatalogue":
        from stoker.resources import catalogue

        return catalogue()

    @cached_property
    def sandbox(self) -> "Sandbox":
        """Unless one was handed in, it is kept beside the state, so that the two stay together."""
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
        """None was chosen, so it is up to the environment."""
        return self._cloud is None and not self.in_sandbox

    def with_cloud(self, cloud: str, region: str | None) -> "Workspace":
        """The same state, with another cloud."""
        region = self._region or region
        return Workspace(self.store, cloud=cloud, region=region, ready_timeout=self._ready_timeout)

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
            cloud, transport=transport, region=self._region, ready_timeout=self._ready_timeout
        )

    async def close(self) -> None:
        if self._connection and self._connection is not self._cloud:
            await self._connection.close()
            self._connection = None
        if self._sandbox is True and "sandbox" in vars(self):
            vars(self).pop("sandbox").close()
        if "store" in vars(self) and self.store is not self._state:
            vars(self).pop("store").close()

    def visible(self, *, name: str | None = None, deleted: bool = False) -> list[Stack]:
        stacks = self.store.stacks(name=name, deleted=deleted)
        return [each for each in stacks if each.cloud == SANDBOX] if self.in_sandbox else stacks

    def find(self, name: str, *, deleted: bool = False) -> Stack:
        """By name or ID, with no word to the cloud. `deleted` allows the last of that name."""
        found = self.visible(name=name)
        if not found and (stack := self.store.stack(name)) and (deleted or not stack.deleted_at):
            return stack
        if not found and deleted:
            found = self.visible(name=name, deleted=True)[-1:]
        if not found:
            raise NotFound(f"There is no stack named {name}.", hint="`stoker list` shows them all.")
        for narrowed in self._narrowings():
            found = [each for each in found if narrowed.items() <= _place(each).items()] or found
        if len(found) > 1 and not self.in_sandbox:
            found = [each for each in found if each.cloud != SANDBOX] or found
        if len(found) > 1:
            places = "; ".join(f"{e.id} in {e.cloud}/{e.project_name}/{e.region}" for e in found)
            raise Ambiguous(
                f"Several stacks are named {name}: {places}.",
                hint="Choose one with --os-cloud, or give its ID.",
            )
        return found[0]

    def _narrowings(self) -> list[dict[str, Any]]:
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
        """The stacks that have borne this name in the cloud's project and region, oldest first."""
        return self.store.stacks(
            name=name, project_id=cloud.project_id, region=cloud.region, deleted=True
        )

    def find_in_project(self, cloud: "Connection", name: str, *, deleted: bool = False) -> Stack:
        """As `find`, but only a stack that these credentials can act on."""
        bound = self.stacks_named(cloud, name)
        if living := [each for each in bound if not each.deleted_at]:
            return living[-1]
        stack = bound[-1] if bound and deleted else self.find(name)
        if (stack.project_id, stack.region) == (cloud.project_id, cloud.region):
            return stack
        option = "--sandbox" if stack.cloud == SANDBOX else shell_option("--os-cloud", stack.cloud)
        raise NotFound(
            f"Stack {name} is in the project {stack.project_name} and region {stack.region}, "
            f"but these credentials are for {cloud.project_name} and {cloud.region}.",
            hint=f"It was last reached with {option}.",
        )

    @contextmanager
    def editing(self, name: str) -> Iterator[tuple[Stack, StackWriter]]:
        """Hold a stack for a change to its state alone. The caller commits the stack's row."""
        found = self.find(name)
        with self.store.lock(found.project_id, found.region, found.name) as writer:
            stack = self.find(found.id)
            stack.revision += 1
            yield stack, writer

    def session(
        self, stack: Stack, cloud: "Connection", deleted_with: Collection[str] = ()
    ) -> "Session":
        """`deleted_with` are the IDs of other stacks whose use of this one does not count."""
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
        session.other_stacks = StoredStacks(
            store,
            self.catalogue,
            stack,
            names_other_projects=self.names_other_projects,
            ignored_ids=deleted_with,
        )
        return session

    def secret_names(self, project_id: str) -> set[str]:
        """The secrets that any of the project's stacks has given to an object as its name."""
        stacks = self.store.stacks(project_id=project_id)
        return secret_names(each for stack in stacks for each in self.store.instances(stack.id))


def _place(stack: Stack) -> dict[str, str]:
    fields = ("cloud", "project_id", "project_name", "region")
    return {name: getattr(stack, name) for name in fields}
