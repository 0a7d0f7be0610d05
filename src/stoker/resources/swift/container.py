"""OS::Swift::Container, and the base class that it shares with buckets.

A container's name is its ID, and creating an existing container succeeds. So Stoker owns a
container only if the name was unused beforehand. Everything but the name changes in place.
"""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from urllib.parse import urlsplit

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, Gone, InUse
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.instance import Intent
from stoker.model.resource import Context, Harm, Health, ResourceType
from stoker.model.shell import shell_command
from stoker.model.values import Properties, Value
from stoker.resources.bodies import present
from stoker.resources.swift import api
from stoker.resources.swift.api import SWIFT

Headers = dict[str, str]

_MOST_NAMED = 5
_COUNTS = {"ObjectCount": "x-container-object-count", "BytesUsed": "x-container-bytes-used"}
_OF_ACCOUNT = "x-account-"


def meta(prefix: str, values: Mapping[str, Value] | None) -> Headers:
    return {f"{prefix}-{key}".lower(): str(value) for key, value in (values or {}).items()}


def meta_in(headers: Headers, prefix: str) -> dict[str, str]:
    """The inverse of `meta`. Swift keeps neither a key's case nor the spaces around a value.

    Ceph's gateway turns an underscore in a key into a hyphen, so the two count as equal.
    """
    start = f"{prefix.lower()}-"
    return {
        name.removeprefix(start).replace("_", "-"): value.strip()
        for name, value in headers.items()
        if name.startswith(start)
    }


def _removal(header: str) -> Headers:
    """No value is empty, because proxies drop empty headers."""
    if header in ("x-container-read", "x-container-write"):
        return {header: ","}  # A list of nobody. Ceph's gateway ignores X-Remove- for an ACL.
    return {f"x-remove-{header[2:]}": "x"}


class BaseContainer(ResourceType):
    service = SWIFT
    harms = {Harm.DATA_LOSS}

    def headers(self, ctx: Context, properties: Properties) -> dict[str, Headers]:
        """The headers that each property stands for. An empty value means none."""
        raise NotImplementedError

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        return properties

    async def attribute(self, ctx: Context, name: str) -> Value:
        root = (ctx.cloud.endpoint(SWIFT, "public") or ctx.cloud.endpoint(SWIFT) or "").rstrip("/")
        container = str(ctx.physical_id)
        urls = {
            "DomainName": urlsplit(root).hostname,
            "RootURL": root,
            "WebsiteURL": root + api.path_of(container),
        }
        if name in urls:
            return urls[name]
        headers = (await ctx.cloud.request(SWIFT, "HEAD", api.path_of(container))).headers
        if name in _COUNTS:
            return int(headers.get(_COUNTS[name], 0))
        return {key: value for key, value in headers.items() if "temp-url-key" not in key}

    async def health(self, ctx: Context) -> Health:
        found = await api.headers_of(ctx.cloud, str(ctx.physical_id))
        return Health.MISSING if found is None else Health.HEALTHY

    def properties_of(self, ctx: Context, headers: Headers) -> Properties:
        """The inverse of `headers`."""
        raise NotImplementedError

    async def observe(self, ctx: Context) -> Properties:
        found = dict(await api.headers_of(ctx.cloud, str(ctx.physical_id)) or {})
        if ctx.properties.get("X-Account-Meta"):
            found |= (await ctx.cloud.request(SWIFT, "HEAD", "")).headers
        return self.properties_of(ctx, found)

    def wanted(self, ctx: Context) -> Properties:
        by_property = self.headers(ctx, ctx.properties).values()
        return self.properties_of(ctx, {k: v for each in by_property for k, v in each.items() if v})

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        name = intent.hint["name"]
        query = {"format": "json", "prefix": name, "limit": 1}
        listed = (await ctx.cloud.request(SWIFT, "GET", "", query=query)).json or []
        return [part["name"] for part in listed if part["name"] == name]

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        container = str(ctx.physical_id)
        if ctx.properties.get("PurgeOnDelete"):
            return ()
        command = shell_command("openstack container delete --recursive", container)
        names = await api.names_in(ctx.cloud, container, most=_MOST_NAMED)
        return [
            Blocker("object", f"{container}/{name}", command=command if name == names[0] else "")
            for name in names
        ]

    async def create(self, ctx: Context) -> None:
        name = ctx.physical_id or ctx.properties.get("name") or ctx.generated_name

        async def send(intent: Intent) -> str:
            await ctx.cloud.request(SWIFT, "PUT", api.path_of(name), repeatable=False)
            return str(name)

        await ctx.make(send, hint={"name": name}, natural=True)
        headers = self.headers(ctx, ctx.properties).values()
        await self._write(
            ctx, {k: value for by_name in headers for k, value in by_name.items() if value}
        )

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        before, after = self.headers(ctx, ctx.before), self.headers(ctx, ctx.properties)
        headers: Headers = {}
        for name in changed & after.keys():
            headers |= dict.fromkeys(before[name], "") | after[name]
        await self._write(ctx, headers)

    async def delete(self, ctx: Context) -> None:
        if container := ctx.physical_id:
            with suppress(Gone):
                if ctx.properties.get("PurgeOnDelete"):
                    await api.empty(ctx.cloud, container)
                elif await api.names_in(ctx.cloud, container, most=1):
                    raise InUse(f"container {container} is not empty")
                await api.delete(ctx.cloud, api.path_of(container))

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        await api.delete(ctx.cloud, api.path_of(id))

    async def _write(self, ctx: Context, headers: Headers) -> None:
        by_path: dict[str, Headers] = {}
        for key, value in headers.items():
            path = "" if key.startswith(_OF_ACCOUNT) else api.path_of(str(ctx.physical_id))
            by_path.setdefault(path, {}).update({key: value} if value else _removal(key))
        for path, sent in by_path.items():
            await ctx.cloud.request(SWIFT, "POST", path, headers=sent, repeatable=True)


class Container(BaseContainer):
    labels = {"X-Container-Meta", "X-Account-Meta"}

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if isinstance(name := properties["name"], str) and ("/" in name or name in (".", "..")):
            yield PropertyIssue("a container's name cannot hold a slash, or be only dots", "name")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("container", properties["name"])] if properties["name"] else []

    def predict_reference(self, properties: Properties) -> Value:
        return properties["name"] or None

    def headers(self, ctx: Context, properties: Properties) -> dict[str, Headers]:
        acls = ("X-Container-Read", "X-Container-Write")
        return {name: {name.lower(): properties[name] or ""} for name in acls} | {
            name: meta(name, properties[name]) for name in ("X-Container-Meta", "X-Account-Meta")
        }

    def properties_of(self, ctx: Context, headers: Headers) -> Properties:
        acls = ("X-Container-Read", "X-Container-Write")
        return {
            "name": ctx.physical_id,
            **{name: tidy_acl(headers.get(name.lower(), "")) for name in acls},
            **{name: meta_in(headers, name) for name in self.labels},
        }

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | present(name=ctx.properties["name"])

    async def observe(self, ctx: Context) -> Properties:
        """A temporary URL key is a secret, so it is shown only if the template sets the key."""
        live, wanted = await super().observe(ctx), self.wanted(ctx)
        for name in self.labels:
            live[name] = {
                key: value
                for key, value in live[name].items()
                if key in wanted[name] or not key.startswith("temp-url-key")
            }
        return live


def tidy_acl(value: str) -> str:
    """Swift takes the spaces out of an ACL, and shortens `.referrer:` to `.r:`."""
    return ",".join(item.strip().replace(".referrer:", ".r:") for item in value.split(","))
