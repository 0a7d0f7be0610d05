"""OS::Trove::Instance."""

from collections.abc import Iterable, Set
from dataclasses import replace

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Refused
from stoker.model.facts import Need, Peers
from stoker.model.resource import LAST_READ, Context, Harm, Health, Impact
from stoker.model.values import Properties, Value, is_known, select
from stoker.resources.bodies import compact, present
from stoker.resources.lookup import ByName
from stoker.resources.named import NamedType
from stoker.resources.ordering import entries, subject
from stoker.resources.rest import item_path
from stoker.resources.trove import api
from stoker.resources.trove.contents import Contents, user_body, user_summary

by_name = ByName("database instance", api.INSTANCES, filtered=False)

_NEEDS_RESTART = ("SHUTDOWN", "RESTART_REQUIRED")


def _size(found: Json) -> int | None:
    """None for a datastore without volumes."""
    size: int | None = select(found, ["volume", "size"])
    return size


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
        if subject(properties["replica_of"]):
            yield from self._replica_issues(properties)
        granted = [user.get("databases") or [] for user in entries(properties["users"])]
        if is_known([granted, properties["databases"]]):
            for name in sorted(
                {n for names in granted for n in names} - _database_names(properties)
            ):
                yield PropertyIssue(
                    f"a user is given {name}, which is not among the databases", "users"
                )

    def _replica_issues(self, properties: Properties) -> Iterable[PropertyIssue]:
        for name in ("databases", "users"):
            if isinstance(properties[name], list) and properties[name]:
                yield PropertyIssue(f"a replica takes its {name} from its source", name)
        if any(entry.get("fixed_ip") for entry in entries(properties["networks"])):
            yield PropertyIssue("Trove refuses a fixed_ip for a replica", "networks")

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
            size = _size(await self.current(ctx))
            grows = size is not None and ctx.properties["size"] > size
            await self.update(ctx, {"flavor", "size"} if grows else {"flavor"})

    def fault(self, found: Json) -> str:
        return f": {message}" if (message := select(found, ["fault", "message"])) else ""

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        before, given = await self.native(ctx, ctx.before), await self.native(ctx, ctx.properties)
        if refusal := self._cannot_update(await self.current(ctx, fresh=True)):
            raise Refused(refusal.message, hint=refusal.suggestion)
        found = await self.settle(ctx)
        if "name" in changed:
            await self.put(ctx, {"name": given["name"] or ctx.generated_name})
        if self.property_of("size") in changed and given["size"] != _size(found):
            if (refusal := self._cannot_resize(found, given["size"])) is None:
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

    async def health(self, ctx: Context) -> Health:
        if (found := await self.read(ctx)) is None:
            return Health.MISSING
        return Health.BROKEN if api.is_down(found) else Health.HEALTHY

    async def observe(self, ctx: Context) -> Properties:
        """Trove does not report passwords."""
        found = await self.current(ctx)
        live = compact(
            {
                "name": found["name"],
                "flavor": select(found, ["flavor", "id"]),
                "size": _size(found),
                "datastore_type": select(found, ["datastore", "type"]),
                "datastore_version": select(found, ["datastore", "version"]),
                "replica_of": select(found, ["replica_of", "id"]),
            }
        )
        if found["status"] in self.ready and not api.is_down(found):
            contents = Contents(ctx.cloud, self.object_id(ctx))
            live["databases"] = [{"name": name} for name in sorted(await contents.databases())]
            live["users"] = await contents.users()
        return live

    def wanted(self, ctx: Context) -> Properties:
        given = ctx.properties
        return present(
            name=given["name"],
            flavor=given["flavor"],
            size=given["size"],
            databases=[{"name": name} for name in sorted(_database_names(given))],
            users=[user_summary(user, user["databases"]) for user in given["users"] or ()],
        )

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name in ("databases", "users"):  # Others may add their own.
            return all(entry in actual for entry in wanted)
        if name == "size" and ctx.properties["replica_of"]:  # It is no smaller than its source.
            return bool(wanted <= actual)
        return super().matches(ctx, name, wanted, actual)

    def obstacle(self, ctx: Context, name: str, actual: Value) -> PropertyIssue | None:
        if name == self.property_of("size"):
            return self._cannot_shrink(int(actual), int(ctx.properties[name]))
        return super().obstacle(ctx, name, actual)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        if not ctx.physical_id or ctx.properties == ctx.before:
            return []
        if (found := await self.read(ctx)) is None:
            return []
        name = self.property_of("size")
        size, issue = ctx.properties[name], self._cannot_update(found)
        if not issue and is_known(size) and size != ctx.before[name]:
            issue = self._cannot_resize(found, int(size))
        if issue and ctx.reverting:
            issue = replace(issue, suggestion="it stays so", severity="warning")
        return [issue] if issue else []

    def _cannot_update(self, found: Json) -> PropertyIssue | None:
        if found["status"] not in _NEEDS_RESTART:
            return None
        message = f"database instance {found['id']} is in {found['status']}, and cannot be updated"
        advice = f"restart it first: openstack database instance restart {found['id']}"
        return PropertyIssue(message, None, advice)

    def _cannot_resize(self, found: Json, size: int) -> PropertyIssue | None:
        if (held := _size(found)) is None:
            return PropertyIssue("this database has no volume to resize", self.property_of("size"))
        return self._cannot_shrink(held, size)

    def _cannot_shrink(self, held: int, size: int) -> PropertyIssue | None:
        if size >= held:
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
