"""A root stack loaded into memory, with everything that planning or applying needs."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy, deepcopy
from functools import cache
from typing import TYPE_CHECKING

from stoker.engine.controls import Controls
from stoker.engine.identity import root_identity
from stoker.engine.inventory import Inventory
from stoker.engine.journal import Journal
from stoker.model import known_secrets
from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.documents import DocumentStore
from stoker.model.errors import NotFound
from stoker.model.instance import Action, Instance, Status
from stoker.model.masking import shown_id, stored_secrets
from stoker.model.plan import Plan
from stoker.model.progress import Observer
from stoker.model.resource import GuestUrls, StackIdentity, TypeCatalogue
from stoker.model.scrub import scrub, secret_texts
from stoker.model.stack import Event, Stack, StackDetail
from stoker.model.stack_writer import StackWriter
from stoker.model.usage import OtherStacks
from stoker.model.values import NamedId, Value

if TYPE_CHECKING:
    from stoker.model.assertion import Assertion

_DRAWN_KINDS = ("network", "subnet", "port", "router")
"""The kinds of outside object that a report's network diagram shows."""


class Session:
    """Holds the stack's records, its journal, its cloud connections and the run's caches."""

    def __init__(
        self,
        stack: Stack,
        detail: StackDetail,
        instances: Iterable[Instance],
        *,
        catalogue: TypeCatalogue,
        cloud: Cloud,
        documents: DocumentStore,
        guest_urls: GuestUrls,
        observer: Observer,
        secret_names: Callable[[], set[str]] = set,
    ) -> None:
        self.stack = stack
        self.detail = detail
        self.catalogue = catalogue
        self.documents = documents
        self.guest_urls = guest_urls
        self.observer = observer
        self.inventory = Inventory(instances, catalogue)
        self.journal = Journal(stack, detail, self.inventory)
        self.controls = Controls()
        self.other_stacks = OtherStacks()
        self.rules: Sequence[Assertion] = ()
        self.forbidden_types: Sequence[str] = ()
        self.writer: StackWriter | None = None
        """Set only while an operation runs."""
        self.plan: Plan | None = None
        """The plan that is being applied, for the operation's revision."""
        self.zones: Sequence[str] = ("nova",)
        """The value of `Fn::GetAZs`."""
        self.secrets = stored_secrets(detail, self.inventory.with_tombstones())
        known_secrets.track(self.secrets)
        self._secret_names = cache(secret_names)
        self.memos: dict[str, dict[str, Value]] = defaultdict(dict)
        self.plan_notes: dict[str, dict[str, Value]] = defaultdict(dict)
        """By path."""
        self.locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.reverting = False
        self.restores_defaults = True
        self.skips_unchanged = True
        """If False, a plan has a node for every resource, for a caller that looks at them all."""
        self.in_progress: set[str] = set()
        """The uids of the instances with an action in progress."""
        self.timeline: list[dict[str, Value]] = []
        self.lookups: dict[tuple[str | None, str, str], str] = {}
        """The ID found for each region, kind and name. Plan and run share them, so they agree."""
        self._clouds = {None: cloud, cloud.region: cloud}
        self._sharing: ExitStack | None = None
        self._shared_views: dict[str, Cloud] = {}

    def cloud(self, region: str | None = None) -> Cloud:
        if region not in self._clouds:
            assert region
            self._clouds[region] = self._clouds[None].in_region(region)
        cloud = self._clouds[region]
        if self._sharing is None:
            return cloud
        if cloud.region not in self._shared_views:
            self._shared_views[cloud.region] = self._sharing.enter_context(cloud.sharing_reads())
        return self._shared_views[cloud.region]

    def for_reading(self) -> "Session":
        """A copy of the records as they are now, for a reader that a run must not disturb."""
        reader = copy(self)
        reader.inventory = Inventory(deepcopy(self.inventory.with_tombstones()), self.catalogue)
        reader.journal = Journal(self.stack, self.detail, reader.inventory)
        reader._sharing, reader._shared_views = None, {}
        return reader

    @contextmanager
    def sharing_reads(self) -> Iterator[None]:
        """In this block each object is read once, with others if possible. Nothing may write."""
        if self._sharing:
            yield
            return
        try:
            with ExitStack() as self._sharing:
                yield
        finally:
            self._sharing, self._shared_views = None, {}

    async def lookup(self, region: str | None, kind: str, name: str) -> str:
        if self.inventory.has_object(kind, name):
            return name
        key = (region, kind, name)
        if key not in self.lookups:
            async with self.locks[f"lookup {key}"]:
                if key not in self.lookups:
                    self.lookups[key] = await self._find(region, kind, name)
        return self.lookups[key]

    async def _find(self, region: str | None, kind: str, name: str) -> str:
        try:
            id = await self.catalogue.lookup(self.cloud(region), kind, name)
        except NotFound as error:
            if name in self.secrets:  # A similar name would give most of the secret away.
                error.hint = "Correct the hidden value."
            elif error.hint:
                error.hint = scrub(error.hint, self.secrets_in_project())
            raise
        if isinstance(id, NamedId) and id.name and kind in _DRAWN_KINDS:
            self.detail.object_names[name] = id.name
        return str(id)

    def identity(self, scope: str) -> StackIdentity:
        root = self.stack
        for instance in self.inventory.at(scope):
            if instance.is_scope and (id := instance.physical_id):
                return StackIdentity(instance.label, id, root.name, root.id, root.project_id)
        return root_identity(root)

    def scrub(self, text: str) -> str:
        return scrub(text, self.secrets)

    def secrets_in_project(self) -> set[str]:
        """The secrets to mask in text about other stacks. It reads every stack, so it is slow."""
        return self.secrets | self._secret_names()

    def note_secrets(self, *values: Value) -> None:
        """Scrub the secrets in these values from all later messages and logs."""
        self.secrets |= secret_texts(values)

    def transition(
        self, instance: Instance, action: Action, status: Status, reason: str = "state changed"
    ) -> None:
        """Set the instance's action and status, save the instance, and emit an event."""
        instance.action, instance.status, instance.reason = action, status, reason
        self.journal.save(instance)
        self.emit_event(
            Event(now(), instance.path, action, status, reason, shown_id(instance), instance.type)
        )

    def emit_event(self, event: Event) -> None:
        self.journal.record(event)
        self.observer.event(event)
