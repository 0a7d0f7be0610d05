"""A Swift container that a guest reaches through temporary URLs.

The URLs are signed with the container's own key. They therefore give access to nothing else, and
the account's key, which others may rely on, is not changed.
"""

import asyncio
import contextlib
import hmac
import re
import secrets
from collections.abc import Set
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote, unquote, urlsplit
from weakref import WeakValueDictionary

from stoker.guests.urls import SWIFT, swift_root
from stoker.model.activity import activity
from stoker.model.clock import backoff
from stoker.model.cloud import Cloud, Reply
from stoker.model.errors import Gone, InUse
from stoker.model.resource import Context, Difference
from stoker.model.values import Value

_KEY_HEADER = "x-container-meta-temp-url-key"
_STOKER_HEADER = "x-container-meta-stoker"
# The last moment that a signed 32-bit clock can hold, less a minute.
_EXPIRES = 2**31 - 61
_LONGEST_NAME = 200
# An archived version's name has the length of the object's name, that name, and a timestamp.
_ARCHIVED = re.compile(r"[0-9a-f]{3}(?P<name>.+)/(?P<time>\d+\.\d+)(_\w+)?")

_locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class GuestContainer:
    name: str
    key: str = field(repr=False)
    shared: bool = False
    """The template named the container, so it may hold other users' objects."""

    @classmethod
    def of(cls, ctx: Context) -> "GuestContainer | None":
        stored = ctx.data.get("swift")
        return cls(**stored) if stored else None

    @classmethod
    async def open(cls, ctx: Context, *, keep_versions: bool = False) -> "GuestContainer":
        """Create the instance's own container. The container is recorded before the request is
        sent.
        """
        container = cls.of(ctx)
        if container is None:
            name = ctx.generated_name.encode("ascii", "replace").decode().replace("/", "-")
            container = await cls(name[-_LONGEST_NAME:], secrets.token_hex(20))._record(ctx)
        await container.create(ctx.cloud, keep_versions=keep_versions)
        return container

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
            return container

    async def create(self, cloud: Cloud, *, keep_versions: bool = False) -> None:
        """A recreated container gets the same key, so the URLs that guests hold work again."""
        headers = {_KEY_HEADER: self.key, _STOKER_HEADER: "guests"}
        if keep_versions:
            headers["x-versions-location"] = quote(self.name)
        await cloud.request(SWIFT, "PUT", self._path(), headers=headers)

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
        # A gateway may put a prefix before the version, and it is not signed.
        signed = ("prefix:" if as_prefix else "") + path[max(path.find("/v1/"), 0) :]
        text = f"{method}\n{_EXPIRES}\n{signed}"
        return hmac.new(self.key.encode(), text.encode(), "sha256").hexdigest()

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
            if listed in seen or listed in contents:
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

    async def leave(self, cloud: Cloud, name: str) -> None:
        """Delete one object. Delete the container too, if Stoker created it and it is empty."""
        await self._delete(cloud, name)
        reply = await _read(cloud, "HEAD", self._path())
        if reply and _STOKER_HEADER in reply.headers and not await self._names(cloud):
            with contextlib.suppress(InUse):
                await self._delete(cloud)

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


async def drift(ctx: Context) -> list[Difference]:
    """A lost container is repaired in place. A new URL would mean replacing its servers."""
    container = GuestContainer.of(ctx)
    if container is None or await container.exists(ctx.cloud):
        return []
    return [Difference("container", container.name, None)]


async def _read(
    cloud: Cloud, method: str, path: str, query: dict[str, str] | None = None
) -> Reply | None:
    try:
        return await cloud.request(SWIFT, method, path, query=query)
    except Gone:
        return None
