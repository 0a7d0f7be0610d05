"""What is still in the sandbox after `down`, and whether the template asked for that."""

from collections.abc import Iterable, Mapping

from stoker.model.instance import Instance
from stoker.model.rehearsal import Leftover
from stoker.model.values import Value, leaves
from stoker.sandbox import Sandbox

Row = dict[str, Value]

# Neutron makes these with a project's first port, and keeps them.
_DEFAULT_GROUP = "default"


def spared_volumes(sandbox: Sandbox, instances: Iterable[Instance]) -> dict[str, str]:
    """By ID, with its server's path: each volume that Nova made for one and will not delete."""
    paths = {each.physical_id: each.path for each in instances}
    version = {"openstack-api-version": "compute 2.3"}
    servers = sandbox.call("compute", "GET", "/v2.1/servers/detail", headers=version)["servers"]
    return {
        volume["id"]: paths[server["id"]]
        for server in servers
        for volume in server["os-extended-volumes:volumes_attached"]
        if not volume["delete_on_termination"]
        if server["id"] in paths and volume["id"] not in paths
    }


def leftovers(sandbox: Sandbox, kept: Mapping[str, str]) -> list[Leftover]:
    """`kept` gives, by ID, the resource that asks for each object to stay, or for a copy of it."""
    rows = _inventory(sandbox)
    mentions = {key: {leaf for leaf in leaves(row) if isinstance(leaf, str)} for key, row in rows}
    keepers, reasons = dict(kept), dict[tuple[str, str], str]()
    # A kept object keeps its parts, such as a router's ports, and they keep theirs.
    while found := {
        key: keepers[id]
        for key, mentioned in mentions.items()
        if key not in reasons
        for id in mentioned & keepers.keys()
    }:
        reasons |= found
        keepers |= {id: path for (_, id), path in found.items()}
    return [Leftover(*key, row.get("name") or "", reasons.get(key, "")) for key, row in rows]


def _inventory(sandbox: Sandbox) -> list[tuple[tuple[str, str], Row]]:
    found = sandbox.inventory()
    defaults = {e["id"] for e in found.get("security_group", ()) if e["name"] == _DEFAULT_GROUP}
    return [
        ((kind, row["id"]), row)
        for kind, rows in found.items()
        for row in rows
        if not defaults & {row["id"], row.get("security_group_id")}
    ]
