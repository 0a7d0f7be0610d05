"""Finds the objects left in the sandbox after `down`, and whether the template retains them."""

from collections.abc import Iterable, Mapping

from stoker.model.instance import Instance
from stoker.model.rehearsal import Leftover
from stoker.model.values import Value, leaves
from stoker.sandbox import Sandbox

Row = dict[str, Value]

# Neutron creates this security group with a project's first port, and keeps it.
_DEFAULT_GROUP = "default"


def kept_volumes(sandbox: Sandbox, instances: Iterable[Instance]) -> dict[str, str]:
    """The volumes that Nova created for a server and will not delete: ID to the server's path."""
    paths = {instance.physical_id: instance.path for instance in instances}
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
    """`kept` maps an object's ID to the resource that retains the object or a copy of it."""
    rows = _inventory(sandbox)
    mentions = {key: {leaf for leaf in leaves(row) if isinstance(leaf, str)} for key, row in rows}
    keepers, reasons = dict(kept), dict[tuple[str, str], str]()
    # A kept object keeps its parts, such as a router's ports, and the parts of those.
    while newly_kept := {
        key: keepers[id]
        for key, mentioned in mentions.items()
        if key not in reasons
        for id in mentioned & keepers.keys()
    }:
        reasons |= newly_kept
        keepers |= {id: path for (_, id), path in newly_kept.items()}
    return [Leftover(*key, row.get("name") or "", reasons.get(key, "")) for key, row in rows]


def _inventory(sandbox: Sandbox) -> list[tuple[tuple[str, str], Row]]:
    by_kind = sandbox.inventory()
    defaults = {
        group["id"]
        for group in by_kind.get("security_group", ())
        if group["name"] == _DEFAULT_GROUP
    }
    return [
        ((kind, row["id"]), row)
        for kind, rows in by_kind.items()
        for row in rows
        if not defaults & {row["id"], row.get("security_group_id")}
    ]
