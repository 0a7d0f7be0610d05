"""A Swift container that a guest reaches through temporary URLs.

Object stores differ in the signatures that they accept, so each container tries a URL before any is
handed out. The container's own key is preferred, as it gives access to nothing else. Ceph's gateway
checks only the account's keys.
"""

import asyncio
import contextlib
import hmac
import itertools
import re
import secrets
from collections.abc import AsyncGenerator, Set
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from urllib.parse import quote, unquote, urlsplit
from weakref import WeakValueDictionary

from stoker.guests import account_key
from stoker.guests.urls import SWIFT, NoTransport, listener, swift_root
from stoker.model.activity import activity
from stoker.model.clock import backoff
from stoker.model.cloud import Cloud, Reply
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import AuthenticationFailed, Duplicate, Forbidden, Gone, InUse, Invalid
from stoker.model.resource import Context, Difference
from stoker.model.shell import shell_option
from stoker.model.values import Value

_KEY_HEADER = "x-container-meta-temp-url-key"
_STOKER_HEADER = "x-container-meta-stoker"
# The last moment that a signed 32-bit clock can hold, less a minute.
_EXPIRES = 2**31 - 61
_LONGEST_NAME = 200
_TRIAL = "stoker-trial-"
_DIGESTS = ("sha256", "sha1")
# An archived version's name has the length of the object's name, that name, and a timestamp. Ceph
# writes a sixth decimal there, but cuts it from X-Timestamp, and the two times must be equal.
_ARCHIVED = re.compile(r"[0-9a-f]{3}(?P<name>.+)/(?P<time>\d+\.\d{1,5})\d*(_\w+)?")

_locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class GuestContainer:
    name: str
    key: str = field(repr=False)
    shared: bool = False
    """The template named the container, so it may hold other users' objects."""
    key_is_accounts: bool = False
    digest: str = "sha256"
    signs_whole_path: bool = False
    """Swift signs the path from `/v1/`. Ceph needs the whole path in a URL for a prefix."""

    @classmethod
    def of(cls, ctx: Context) -> "GuestContainer | None":
        stored = ctx.data.get("swift")
        return cls(**stored) if stored else None

    @classmethod
    async def open(
        cls, ctx: Context, method: str, *, for_signals: bool = False
    ) -> "GuestContainer":
        """Create the instance's own container, and check that a guest can use `method` in it.

        A container `for_signals` needs URLs for a prefix, and keeps versions where it can.
        """
        container = earlier = cls.of(ctx)
        if container is None:
            name = ctx.generated_name.encode("ascii", "replace").decode().replace("/", "-")
            container = await cls(name[-_LONGEST_NAME:], secrets.token_hex(20))._record(ctx)
        is_versioned = await container.create(ctx.cloud, keep_versions=for_signals)
        try:
            if for_signals and not is_versioned and listener(ctx):
                # A signal could overwrite another, so the caller falls back to the listener.
                raise NoTransport("the object store keeps no versions")
            return await container._with_accepted_signature(ctx, method, as_prefix=for_signals)
        except NoTransport:
            if earlier is None or for_signals:
                await container.remove(ctx.cloud)
                del ctx.data["swift"]
                await ctx.save()
            raise

    @classmethod
    async def share(cls, ctx: Context, name: str) -> "GuestContainer":
        """Use a container that the template names. Create it, or set its key, only if necessary."""
        async with _locks.setdefault((ctx.cloud.project_id, name), asyncio.Lock()):
            reply = await _read(ctx.cloud, "HEAD", f"/{quote(name, safe='')}")
            key = reply.headers.get(_KEY_HEADER) if reply else None
            container = await cls(name, key or secrets.token_hex(20), shared=True)._record(ctx)
            if key is None:
                headers = {_KEY_HEADER: container.key} | (
                    {} if reply else {_STOKER_HEADER: "guests"}
                )
                await ctx.cloud.request(SWIFT, "PUT", container._path(), headers=headers)
        return await container._with_accepted_signature(ctx, "GET")

    async def create(self, cloud: Cloud, *, keep_versions: bool = False) -> bool:
        """Return whether the container keeps versions.

        A recreated container gets the same key, so the URLs that guests hold work again.
        """
        headers = {_STOKER_HEADER: "guests"}
        if not self.key_is_accounts:
            headers[_KEY_HEADER] = self.key
        if keep_versions:
            versioned = headers | {"x-versions-location": quote(self.name)}
            # A 412 means that versioning is turned off, which is Ceph's default.
            with contextlib.suppress(Duplicate):
                await cloud.request(SWIFT, "PUT", self._path(), headers=versioned)
                return True
        await cloud.request(SWIFT, "PUT", self._path(), headers=headers)
        return False

    async def exists(self, cloud: Cloud) -> bool:
        return await _read(cloud, "HEAD", self._path()) is not None

    def url(self, ctx: Context, name: str, method: str, *, as_prefix: bool = False) -> str:
        """With `as_prefix`, the URL is valid for every object whose name starts with `name`."""
        folder = (swift_root(ctx) or "").rstrip("/") + self._path() + "/"
        signature = self.signature(folder, name, method, as_prefix=as_prefix)
        url = f"{folder}{quote(name)}?temp_url_sig={signature}&temp_url_expires={_EXPIRES}"
        return f"{url}&temp_url_prefix={quote(name)}" if as_prefix else url

    def signature(self, folder: str, name: str, method: str, *, as_prefix: bool = False) -> str:
        """`folder` is the container's URL, with a slash at its end."""
        path = unquote(urlsplit(folder).path) + name
        if not self.signs_whole_path:
            path = path[max(path.find("/v1/"), 0) :]
        text = f"{method}\n{_EXPIRES}\n{'prefix:' if as_prefix else ''}{path}"
        return hmac.new(self.key.encode(), text.encode(), self.digest).hexdigest()

    async def write(self, cloud: Cloud, name: str, content: bytes) -> None:
        headers = {"content-type": "application/json"}
        await cloud.request(SWIFT, "PUT", self._path(name), data=content, headers=headers)

    async def read(self, cloud: Cloud, name: str) -> Reply | None:
        """Read an object that probably does not exist yet. A listing is cheaper than checking a
        404.
        """
        listed = name in await self._names(cloud)
        return await _read(cloud, "GET", self._path(name)) if listed else None

    async def uploads(self, cloud: Cloud, main: str, seen: Set[str]) -> dict[str, bytes]:
        """Read every version of every object whose key is not in `seen`, oldest first.

        A key is the upload's time, followed by the object's name unless the name is `main`.
        """

        def key(name: str, time: float) -> str:
            return f"{time:016.5f}" + ("" if name == main else f" {name}")

        contents: dict[str, bytes] = {}

        async def fetch(entry: dict[str, Value]) -> None:
            name, archived = entry["name"], _ARCHIVED.fullmatch(entry["name"])
            if archived:
                listed = key(archived["name"], float(archived["time"]))
            else:
                modified = datetime.fromisoformat(entry["last_modified"]).replace(tzinfo=UTC)
                listed = key(name, modified.timestamp())
            if listed in seen or listed in contents or _TRIAL in name:
                return
            if reply := await _read(cloud, "GET", self._path(name)):
                # The object may have been written again since the listing.
                written = float(reply.headers["x-timestamp"].partition("_")[0])
                contents[listed if archived else key(name, written)] = reply.body

        await asyncio.gather(*map(fetch, await self._listing(cloud)))
        if contents:
            # A version that was archived meanwhile must be counted before the next version.
            entries = await self._listing(cloud)
            await asyncio.gather(
                *(fetch(entry) for entry in entries if _ARCHIVED.fullmatch(entry["name"]))
            )
        return {
            upload_key: contents[upload_key]
            for upload_key in sorted(contents)
            if upload_key not in seen
        }

    async def remove(self, cloud: Cloud) -> None:
        """Delete an instance's own container and all of its objects."""
        for pause in backoff():
            # Delete archived versions first, or Swift would restore them.
            for name in sorted(
                await self._names(cloud), key=lambda name: not _ARCHIVED.match(name)
            ):
                await self._delete(cloud, name)
            with contextlib.suppress(InUse):
                await self._delete(cloud)
                return
            activity.get().waiting(f"the container {self.name} to be empty")
            await asyncio.sleep(pause)

    async def leave(self, ctx: Context, name: str) -> None:
        """Delete one object. Delete the container too, if Stoker created it and it is empty."""
        cloud = ctx.cloud
        await self._delete(cloud, name)
        # The trial object is left only by a run that was interrupted.
        if await _read(cloud, "HEAD", self._path(trial := _TRIAL + ctx.mark)):
            await self._delete(cloud, trial)
        reply = await _read(cloud, "HEAD", self._path())
        if reply and _STOKER_HEADER in reply.headers and not await self._names(cloud):
            with contextlib.suppress(InUse):
                await self._delete(cloud)

    async def _with_accepted_signature(
        self, ctx: Context, method: str, *, as_prefix: bool = False
    ) -> "GuestContainer":
        """Try each way of signing on a trial object, and record the first that works."""
        name, accepted = _TRIAL + ctx.mark, None
        if method == "GET":
            await self.write(ctx.cloud, name, b"{}")
        async with contextlib.aclosing(self._candidates(ctx.cloud)) as candidates:
            async for candidate in candidates:
                if await candidate._is_accepted(ctx.cloud, name, method, as_prefix=as_prefix):
                    accepted = candidate
                    break
        await self._delete(ctx.cloud, name)
        if accepted is None:
            raise NoTransport(f"the object store refuses every temporary URL for {method}")
        return self if accepted == self else await accepted._record(ctx)

    async def _candidates(self, cloud: Cloud) -> AsyncGenerator["GuestContainer"]:
        """The account's key is read, or set, only after the container's key has failed."""
        yield self
        if not self.key_is_accounts:
            yield replace(self, digest="sha1")
        # A key that was removed from the account may have leaked, so it is not set again.
        new_key = secrets.token_hex(20) if self.key_is_accounts or self.shared else self.key
        keys = await account_key.ensure(cloud, new_key)
        for key, whole, digest in itertools.product(keys, (True, False), _DIGESTS):
            yield replace(
                self, key=key, key_is_accounts=True, digest=digest, signs_whole_path=whole
            )

    async def _is_accepted(self, cloud: Cloud, name: str, method: str, *, as_prefix: bool) -> bool:
        # Stoker's own endpoint is used, because Stoker may have no route to the public endpoint.
        folder = (cloud.endpoint(SWIFT) or "").rstrip("/") + self._path() + "/"
        signed = _TRIAL if as_prefix else name
        query = {
            "temp_url_sig": self.signature(folder, signed, method, as_prefix=as_prefix),
            "temp_url_expires": _EXPIRES,
            "temp_url_prefix": signed if as_prefix else None,
        }
        data = b"{}" if method == "PUT" else None
        try:
            await cloud.request(
                SWIFT, method, self._path(name), query=query, data=data, anonymous=True
            )
        except (AuthenticationFailed, Forbidden, Invalid):
            return False
        return True

    async def _record(self, ctx: Context) -> "GuestContainer":
        ctx.data["swift"] = asdict(self)
        await ctx.save()
        return self

    async def _names(self, cloud: Cloud) -> list[str]:
        return [entry["name"] for entry in await self._listing(cloud)]

    async def _listing(self, cloud: Cloud) -> list[dict[str, Value]]:
        entries: list[dict[str, Value]] = []
        while True:
            query = {"format": "json", "marker": entries[-1]["name"] if entries else ""}
            page = await _read(cloud, "GET", self._path(), query)
            if page is None or not page.json:
                return entries
            entries += page.json
            if len(entries) >= int(page.headers.get("x-container-object-count", len(entries) + 1)):
                return entries

    async def _delete(self, cloud: Cloud, name: str | None = None) -> None:
        with contextlib.suppress(Gone):
            await cloud.request(SWIFT, "DELETE", self._path(name))

    def _path(self, name: str | None = None) -> str:
        return f"/{quote(self.name, safe='')}" + (f"/{quote(name)}" if name else "")


async def missing_parts(ctx: Context) -> list[Difference]:
    """A lost container is created again in place. A new URL would mean replacing its servers."""
    container = GuestContainer.of(ctx)
    if container is None:
        return []
    if container.key_is_accounts and container.key not in await account_key.existing(ctx.cloud):
        obstacle = PropertyIssue(
            "the account's key for temporary URLs has changed, so guests' URLs are refused",
            suggestion=f"get new URLs with {shell_option('--replace', ctx.path)}",
        )
        return [Difference("temp_url_key", "valid", "changed", obstacle)]
    exists = await container.exists(ctx.cloud)
    return [] if exists else [Difference("container", container.name, None)]


async def _read(
    cloud: Cloud, method: str, path: str, query: dict[str, str] | None = None
) -> Reply | None:
    try:
        return await cloud.request(SWIFT, method, path, query=query)
    except Gone:
        return None
