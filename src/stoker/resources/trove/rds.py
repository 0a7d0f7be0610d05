"""AWS::RDS::DBInstance: a Trove instance with one database and one user."""

from collections.abc import Iterable, Set

from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, Harm, Impact
from stoker.model.values import Properties, Value
from stoker.resources.trove.instance import Instance

_PORT = "3306"
_UNSET = ("name", "datastore_version", "networks", "availability_zone", "restore_point")
_PROPERTIES = {
    "flavor": "DBInstanceClass",
    "size": "AllocatedStorage",
    "databases": "DBName",
    "users": "MasterUsername",
}


class DBInstance(Instance):
    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if isinstance(size := properties["AllocatedStorage"], str) and not size.isdecimal():
            yield PropertyIssue(
                "AllocatedStorage has to be a whole number of GB", "AllocatedStorage"
            )
        if isinstance(port := properties["Port"], str) and port != _PORT:
            yield PropertyIssue(f"Trove serves MySQL on port {_PORT} only", "Port")
        for name in ("DBSecurityGroups", "KeyName"):
            if properties[name]:
                yield PropertyIssue(f"{name} has no effect on Trove", name, severity="warning")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        harms = {Harm.DOWNTIME} if changed & {"DBInstanceClass", "AllocatedStorage"} else set()
        return Impact(harms=harms | {Harm.DATA_LOSS} if "DBName" in changed else harms)

    def property_of(self, native: str) -> str:
        return _PROPERTIES.get(native, native)

    async def native(self, ctx: Context, properties: Properties) -> Properties:
        database, flavor = properties["DBName"], properties["DBInstanceClass"]
        login = {"name": properties["MasterUsername"], "password": properties["MasterUserPassword"]}
        return dict.fromkeys((*_UNSET, "replica_of")) | {
            "flavor": await ctx.lookup("flavor", flavor.removeprefix("db.")),
            "size": int(properties["AllocatedStorage"]),
            "datastore_type": properties["Engine"].lower(),
            "databases": [{"name": database}],
            "users": [login | {"host": "%", "databases": [database]}],
        }

    async def observe(self, ctx: Context) -> Properties:
        """Of the instance's databases and users, only the template's own are reported."""
        live, given = await super().observe(ctx), ctx.properties
        seen: Properties = {"AllocatedStorage": str(live["size"])} if "size" in live else {}
        if (name := given["DBInstanceClass"]) and "flavor" in live:
            is_kept = live["flavor"] == await ctx.lookup("flavor", name.removeprefix("db."))
            seen["DBInstanceClass"] = name if is_kept else f"db.{live['flavor']}"
        if "databases" in live:
            database, user = given["DBName"], given["MasterUsername"]
            login = {"name": user, "host": "%", "databases": [database]}
            seen["DBName"] = database if {"name": database} in live["databases"] else None
            seen["MasterUsername"] = user if login in live["users"] else None
        return seen

    def wanted(self, ctx: Context) -> Properties:
        return {name: ctx.properties[name] for name in _PROPERTIES.values()}

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "Endpoint.Port":
            return _PORT
        return await super().attribute(ctx, "hostname" if name == "Endpoint.Address" else name)
