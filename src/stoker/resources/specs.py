"""Updates the extra specs and the project access of a flavor or a volume type."""

from collections.abc import Collection, Mapping, Set
from contextlib import suppress
from urllib.parse import quote

from stoker.model.cloud import Cloud
from stoker.model.errors import Gone


async def set_specs(
    cloud: Cloud,
    service: str,
    path: str,
    held: Mapping[str, str],
    wanted: Mapping[str, str],
    removable: Set[str],
) -> None:
    for key in sorted(removable - wanted.keys()):
        with suppress(Gone):
            await cloud.request(service, "DELETE", f"{path}/{quote(key, safe='')}")
    if new := {key: value for key, value in wanted.items() if held.get(key) != value}:
        await cloud.request(service, "POST", path, json={"extra_specs": new}, repeatable=True)


async def set_members(
    cloud: Cloud,
    service: str,
    path: str,
    actions: tuple[str, str, str],
    held: Collection[str],
    wanted: Collection[str],
    removable: Set[str],
) -> None:
    """`actions` holds the names of the add action, the remove action and their one argument."""
    add, remove, key = actions
    for member in sorted(({*wanted} - {*held}) | (removable - {*wanted})):
        body = {add if member in wanted else remove: {key: member}}
        await cloud.request(service, "POST", f"{path}/action", json=body)
