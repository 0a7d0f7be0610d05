"""Manages an instance's databases and users, except those that no template listed."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Duplicate, Gone
from stoker.resources.rest import item_path
from stoker.resources.trove.api import INSTANCES, TROVE


def user_body(user: Json) -> Json:
    return user | {"databases": [{"name": name} for name in user["databases"]]}


def account(user: Json) -> str:
    return f"{user['name']}@{user.get('host') or '%'}"


def user_summary(user: Json, databases: Iterable[str]) -> Json:
    """A user in a template's form, without the password."""
    return {"name": user["name"], "host": user.get("host") or "%", "databases": sorted(databases)}


def _segment(name: str) -> str:
    """Trove treats text after a dot as a file extension, unless the dot is escaped twice."""
    return quote(name, safe="").replace(".", "%252e")


class Contents:
    def __init__(self, cloud: Cloud, instance: str) -> None:
        self._cloud = cloud
        self._path = item_path(INSTANCES, instance)

    async def databases(self) -> set[str]:
        return {database["name"] for database in await self._list("databases")}

    async def users(self) -> list[Json]:
        users = await self._list("users")
        return [user_summary(user, (db["name"] for db in user["databases"])) for user in users]

    async def set_databases(self, before: list[Json], wanted: list[Json]) -> None:
        held = await self.databases()
        for name in sorted(
            held
            & {database["name"] for database in before} - {database["name"] for database in wanted}
        ):
            await self._send("DELETE", f"databases/{_segment(name)}")
        if new := [database for database in wanted if database["name"] not in held]:
            await self._send("POST", "databases", {"databases": new})

    async def set_users(self, before: list[Json], wanted: list[Json], *, repair: bool) -> None:
        """Only a `repair` revokes the access that someone else gave."""
        held = {account(user): {*user["databases"]} for user in await self.users()}
        given = {account(user): {*user["databases"]} for user in before}
        for name in sorted(held.keys() & {*map(account, before)} - {*map(account, wanted)}):
            await self._send("DELETE", f"users/{_segment(name)}")
        for user in wanted:
            if (granted := held.get(account(user))) is None:
                await self._send("POST", "users", {"users": [user_body(user)]})
                continue
            login = {key: user[key] for key in ("name", "host", "password")}
            await self._send("PUT", "users", {"users": [login]})
            access = f"users/{_segment(account(user))}/databases"
            if new := sorted({*user["databases"]} - granted):
                await self._send("PUT", access, {"databases": [{"name": name} for name in new]})
            removable = granted if repair else granted & given.get(account(user), set())
            for name in sorted(removable - {*user["databases"]}):
                await self._send("DELETE", f"{access}/{_segment(name)}")

    async def _list(self, kind: str) -> list[Json]:
        return await self._cloud.list(Collection(TROVE, f"{self._path}/{kind}", None, kind))

    async def _send(self, method: str, path: str, body: Any = None) -> None:
        with suppress(Gone if method == "DELETE" else Duplicate):
            await self._cloud.request(TROVE, method, f"{self._path}/{path}", json=body)
