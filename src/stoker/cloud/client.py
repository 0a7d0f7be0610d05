"""The client for one service in one region: URLs, microversions and reading collections."""

import json as jsonlib
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from stoker.cloud import swift_features
from stoker.cloud.channel import Channel, ServiceRequest
from stoker.cloud.not_found import is_gone
from stoker.cloud.paging import next_query
from stoker.cloud.recent_writes import RecentWrites
from stoker.cloud.services import Microversion, ServiceInfo, parse_version
from stoker.cloud.session import TokenSession
from stoker.cloud.shared_task import SharedTask
from stoker.cloud.transport import Transport
from stoker.model.cloud import Collection, Json, Query, Reply
from stoker.model.errors import AuthenticationFailed, CloudError, Forbidden, Gone, Invalid, NotReady

_PATH_CHARACTERS = "/%?:@!$&'()*+,;="
_LISTING_ATTEMPTS = 4
_HIDDEN = (AuthenticationFailed, Forbidden, Gone, Invalid)
_CLIENT_ID = "5f0c3a52-7b1e-4c59-9d55-73746f6b6572"
"""Zaqar uses this ID to hide a client's own messages. Stoker posts none, so a constant will do."""


class ServiceClient:
    def __init__(
        self,
        service: ServiceInfo,
        endpoint: str,
        transport: Transport,
        session: TokenSession,
        ready_timeout: float,
    ) -> None:
        self._service = service
        self._endpoint = endpoint
        self._root = service.root(endpoint)
        self._channel = Channel(service, self._root, transport, session, ready_timeout)
        self._anonymous = Channel(service, self._root, transport, None, ready_timeout)
        self._versions = SharedTask(self._discover_versions)
        self._extensions = SharedTask(self._discover_extensions)
        self.recent_writes = RecentWrites()

    def close(self) -> None:
        self._versions.cancel()
        self._extensions.cancel()

    async def version(self) -> str | None:
        if self._service.type == "object-store":
            info = await swift_features.info(self._service, self._endpoint, self._channel)
            return info["swift"].get("version") if info else None
        versions = await self._versions.once()
        return "{}.{}".format(*versions[1]) if versions else None

    async def supports(self, feature: str) -> bool:
        if wanted := parse_version(feature):
            versions = await self._versions.once()
            return versions is not None and wanted <= versions[1]
        return feature in await self._extensions.once()

    async def request(
        self,
        method: str,
        path: str,
        *,
        json: Any = None,
        data: bytes | None = None,
        query: Query | None = None,
        headers: Mapping[str, str] | None = None,
        microversion: str | None = None,
        repeatable: bool | None = None,
        anonymous: bool = False,
    ) -> Reply:
        method = method.upper()
        sent = await self._negotiate(microversion) if microversion else {}
        if self._service.names_client:
            sent["client-id"] = _CLIENT_ID
        if json is not None:
            data = jsonlib.dumps(json).encode()
            sent["content-type"] = "application/json"
        for name, value in (headers or {}).items():
            if not f"{name}{value}".replace("\t", "").isprintable():
                raise Invalid(
                    f"The header {name!r} cannot hold a line break or control character.",
                    service=self._service.type,
                )
            sent[name.lower()] = value
        request = ServiceRequest(
            method,
            path,
            (self._url(path, query),),
            sent,
            data,
            writes=method not in ("GET", "HEAD"),
            repeatable=method != "POST" if repeatable is None else repeatable,
            prove_gone=partial(is_gone, self._read, self._service.type, method, path),
        )
        reply = None
        try:
            reply = await (self._anonymous if anonymous else self._channel).send(request)
            return reply
        finally:
            if request.writes:
                self.recent_writes.add(method, path, reply)

    async def get(self, collection: Collection, id: str) -> Json | None:
        if id in ("", ".", "..") or ("/" in id and self._service.type != "object-store"):
            # The path would address something else.
            raise Invalid(f"{id!r} is not an ID.", service=self._service.type)
        path = f"{collection.path.rstrip('/')}/{quote(id, safe='')}"
        try:
            reply = await self.request("GET", path, microversion=collection.microversion)
        except Gone:
            return None
        item: Json = self._unwrap(reply, path, collection.item_key, dict)
        return item

    async def list_all(self, collection: Collection, query: Query | None) -> list[Json]:
        attempts_left = _LISTING_ATTEMPTS
        while True:
            attempts_left -= 1
            pages: list[list[Json]] = []
            try:
                async for page in self.pages(collection, query):
                    pages.append(page)
            except (Gone, Invalid):
                # After the first page, this means that the marker object has been deleted.
                if not (pages and attempts_left):
                    raise
            else:
                return [item for page in pages for item in page]

    async def pages(self, collection: Collection, query: Query | None) -> AsyncIterator[list[Json]]:
        path = collection.detail_path or collection.path
        sent_queries: list[Query] = []
        page_query: Query | None = dict(query or {})
        while page_query is not None and page_query not in sent_queries:
            sent_queries.append(page_query)
            reply = await self.request(
                "GET", path, query=page_query, microversion=collection.microversion
            )
            items = self._items(reply, path, collection.list_key)
            yield items
            page_query = next_query(collection, page_query, reply, items)

    async def _read(self, path: str, query: Query) -> Reply:
        return await self.request("GET", path, query=query)

    def _url(self, path: str, query: Query | None) -> str:
        url = self._root + quote(path, safe=_PATH_CHARACTERS)
        pairs = [
            (name, str(item).lower() if isinstance(item, bool) else item)
            for name, value in (query or {}).items()
            for item in (value if isinstance(value, list | tuple | set | frozenset) else [value])
            if item is not None
        ]
        separator = "&" if "?" in url else "?"
        return url + separator + urlencode(pairs, quote_via=quote) if pairs else url

    def _items(self, reply: Reply, path: str, key: str | None) -> list[Json]:
        if reply.status == 204:
            return []
        items: list[Json] = self._unwrap(reply, path, key, list)
        if key and reply.json.get("truncated"):
            raise CloudError(
                f"{self._service.title} cut the listing of {path} short.",
                hint="Refer to the object by its ID, or ask the operator to raise `list_limit`.",
                service=self._service.type,
            )
        return items

    def _unwrap(self, reply: Reply, path: str, key: str | None, shape: type) -> Any:
        content = reply.json
        if key:
            content = content.get(key) if isinstance(content, dict) else None
        if not isinstance(content, shape):
            # A maintenance page must not be read as an empty listing.
            raise NotReady(
                f"The reply to GET {self._root}{path} is not what {self._service.title} sends.",
                hint="A proxy may be answering for it, or its address in the catalog is wrong.",
                service=self._service.type,
                status=reply.status,
            )
        return content

    async def _negotiate(self, microversion: str) -> dict[str, str]:
        wanted = parse_version(microversion)
        if wanted is None:
            raise ValueError(f"{microversion!r} is not a microversion")
        versions = await self._versions.once() if self._service.microversion_name else None
        if versions is None:
            return {}
        oldest, newest = versions
        return self._service.microversion_headers(max(oldest, min(wanted, newest)))

    async def _discover_versions(self) -> tuple[Microversion, Microversion] | None:
        urls = self._service.version_documents(self._endpoint)
        # Either URL may be refused or redirected, and the root may be a web server's welcome page.
        with suppress(*_HIDDEN):
            if versions := await self._version_range(urls):
                return versions
        with suppress(*_HIDDEN):
            return await self._version_range(urls[-1:])
        return await self._version_range(urls[:1])

    async def _version_range(
        self, urls: tuple[str, ...]
    ) -> tuple[Microversion, Microversion] | None:
        reply = await self._channel.send(ServiceRequest("GET", "/", urls))
        return self._service.version_range(reply.json)

    async def _discover_extensions(self) -> frozenset[str]:
        if self._service.type == "object-store":
            return await swift_features.discover(self._service, self._endpoint, self._channel)
        extensions = Collection(self._service.type, "/extensions", "extension", "extensions")
        return frozenset(extension["alias"] for extension in await self.list_all(extensions, None))
