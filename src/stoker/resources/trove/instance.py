"""OS::Trove::Instance."""

from collections.abc import Iterable, Set
from dataclasses import replace

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Refused
from stoker.model.facts import Need, Peers
from stoker.model.resource import LAST_READ, Context, Difference, Harm, Impact
from stoker.model.values import Properties, Value, is_known, select
from stoker.resources.lookup import ByName
from stoker.resources.named import NamedType
from stoker.resources.ordering import entries
from stoker.resources.rest import item_path
from stoker.resources.trove import api
from stoker.resources.trove.contents import Contents, account, user_body

by_name = ByName("database instance", api.INSTANCES, filtered=False)


def _database_names(properties: Properties) -> set[Value]:
    return {database.get("name") for database in entries(properties["databases"])}


class Instance(NamedType):
    collection = api.INSTANCES
    keeps_added_entries = {"users"}
    makes_unrecorded_ports = True
    named_as = ("database_instance", "name")
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS, Harm.DATA_LOSS}
    ready = api.READY
    failed = api.FAILED
    lingers = True

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from api.network_issues(properties["networks"], "networks")
        if isinstance(count := properties["replica_count"], int) and count > 1:
            advice = "Put one replica in an OS::Heat::ResourceGroup."
            yield PropertyIssue(
                "a resource can keep track of only one replica", "replica_count", advice
            )
        granted = [user.get("databases") or [] for user in entries(properties["users"])]
        if is_known([granted, properties["databases"]]):
            for name in sorted(
                {n for names in granted for n in names} - _database_names(properties)
            ):
                yield PropertyIssue(
                    f"a user is given {name}, which is not among the databases", "users"
                )

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return api.network_needs(entries(properties.get("networks")), peers)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        harms = {Harm.DOWNTIME} if changed & {"flavor", "size"} else set()
        if "databases" in changed and _database_names(before) - _database_names(after):
            harms.add(Harm.DATA_LOSS)
        return replace(super().impact(before, after, changed), harms=harms)

    async def native(self, ctx: Context, properties: Properties) -> Properties:
        """The properties under OS::Trove::Instance's names."""
        return properties

    def property_of(self, native: str) -> str:
        return native

    async def create_body(self, ctx: Context) -> Json:
        given = await self.native(ctx, ctx.properties)
        body = {
            name: given[name] for name in ("name", "availability_zone", "replica_of", "databases")
        } | {
            "flavorRef": given["flavor"],
            "volume": {"size": given["size"]},
            "datastore": api.datastore(given),
            "nics": await api.nics(ctx.cloud, given["networks"] or []),
            "users": [user_body(user) for user in given["users"] or ()],
            "restorePoint": given["restore_point"] and {"backupRef": given["restore_point"]},
        }
        inherited = ("flavorRef", "volume", "datastore") if given["replica_of"] else ()
        return {name: value for name, value in body.items() if value and name not in inherited}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        """A replica starts with its source's flavor and size."""
        if ctx.properties.get("replica_of"):
            grows = ctx.properties["size"] > (await self.current(ctx))["volume"]["size"]
            await self.update(ctx, {"flavor", "size"} if grows else {"flavor"})

    def fault(self, found: Json) -> str:
        return f": {message}" if (message := select(found, ["fault", "message"])) else ""

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        before, given = await self.native(ctx, ctx.before), await self.native(ctx, ctx.properties)
        ctx.memo.pop(LAST_READ, None)
        found = await self.settle(ctx)
        if "name" in changed:
            await self.put(ctx, {"name": given["name"] or ctx.generated_name})
        size = found["volume"]["size"]
        if self.property_of("size") in changed and given["size"] != size:
            if (refusal := self._cannot_shrink(found, given["size"])) is None:
                await self._resize(ctx, {"volume": {"size": given["size"]}})
            elif not ctx.reverting:
                raise Refused(refusal.message)
        if self.property_of("flavor") in changed and given["flavor"] != found["flavor"]["id"]:
            await self._resize(ctx, {"flavorRef": given["flavor"]})
        contents = Contents(ctx.cloud, self.object_id(ctx))
        if self.property_of("databases") in changed:
            await contents.set_databases(before["databases"] or [], given["databases"] or [])
        if self.property_of("users") in changed or before["users"] != given["users"]:
            repair = self.property_of("users") in ctx.repairs
            await contents.set_users(before["users"] or [], given["users"] or [], repair=repair)

    async def drift(self, ctx: Context) -> Iterable[Difference]:
        found, given = await self.current(ctx), await self.native(ctx, ctx.properties)
        pairs = {
            "name": (given["name"] or found["name"], found["name"]),
            "flavor": (given["flavor"], found["flavor"]["id"]),
            "size": (given["size"], found["volume"]["size"]),
        }
        if given["replica_of"] and given["size"] < found["volume"]["size"]:
            del pairs["size"]  # It cannot be smaller than its source.
        contents = Contents(ctx.cloud, self.object_id(ctx))
        if found["status"] in self.ready and (names := _database_names(given)):
            pairs["databases"] = sorted(names), sorted(names & await contents.databases())
            wanted = {account(user): sorted(user["databases"]) for user in given["users"] or ()}
            held = await contents.grants()
            pairs["users"] = wanted, {name: sorted(held[name]) for name in wanted if name in held}
        obstacles = {"size": self._cannot_shrink(found, given["size"])}
        return [
            Difference(self.property_of(name), wanted, held, obstacles.get(name))
            for name, (wanted, held) in pairs.items()
            if wanted != held
        ]

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        name = self.property_of("size")
        size = ctx.properties[name]
        if not ctx.physical_id or not is_known(size) or size == ctx.before[name]:
            return []
        found = await self.read(ctx)
        issue = found and self._cannot_shrink(found, int(size))
        if issue and ctx.reverting:
            issue = replace(issue, suggestion="it stays so", severity="warning")
        return [issue] if issue else []

    def _cannot_shrink(self, found: Json, size: int) -> PropertyIssue | None:
        if size >= (held := found["volume"]["size"]):
            return None
        message = f"a database's volume cannot shrink from {held} GB"
        return PropertyIssue(message, self.property_of("size"), f"put {held} in the template")

    async def attribute(self, ctx: Context, name: str) -> Value:
        found = await self.current(ctx)
        if name == "hostname":  # It has a name only where Trove is set up with DNS.
            return found.get("hostname") or select(found, ["ip", 0])
        if name == "href":
            return next(
                (link["href"] for link in found.get("links", ()) if link["rel"] == "self"), None
            )
        return found

    async def _resize(self, ctx: Context, to: Json) -> None:
        path = f"{item_path(api.INSTANCES, self.object_id(ctx))}/action"
        ctx.memo.pop(LAST_READ, None)
        await ctx.cloud.request(api.TROVE, "POST", path, json={"resize": to})
        await self.settle(ctx)
