"""Compares two projects by what their services show, apart from IDs, addresses and times."""

import json
import re
from collections import Counter

from stoker.operations.from_cloud.kinds import TYPES
from stoker.operations.from_cloud.project import read_project
from stoker.resources.neutron.port_roles import Role, classify
from stoker.resources.swift import api as swift

_VOLATILE = re.compile(
    r"(created|updated|launched|attached|transferred|scheduled)(_at)?$|.*:launched_at|last_modified"
    r"|revision_number|standard_attr_id|serial|version$|links|.*(project|tenant|user)_id|.*status"
    r"|hostId|binding:(host_id|vif_.*)|provider:segmentation_id|attachment_id|device$|progress"
    r"|OS-EXT-SRV-ATTR:(?!user_data)|OS-EXT-STS:|dns_assignment|port_details|service_uuid"
    r"|external_fixed_ips"
)
_NAMELESS = ("floating IP", "port forwarding", "member", "health monitor")
"""A template cannot name these."""
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MAC = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")


async def snapshot(cloud):
    """By ID, the project's objects of the kinds that can be imported."""
    with cloud.sharing_reads() as view:
        project = await read_project(view, every_kind=False)
        for container in project.own("container"):
            headers = await swift.headers_of(view, container.id)
            container.body["acls"] = [headers.get(f"x-container-{k}") for k in ("read", "write")]
    return {item.id: item for item in project.own(*TYPES)}


def is_implicit(item):
    """Whether the cloud creates and deletes the object with another object."""
    return item.kind == "port" and classify(item.body).role not in (Role.PLAIN, Role.SERVER)


def differences(original, copy, copy_name):
    """Lines that say which objects, or which of their fields, only one project has."""
    ours, theirs = (_shapes(objects, copy_name) for objects in (original, copy))
    missing, extra = (
        [json.loads(s) for s in (a - b).elements()] for a, b in [(ours, theirs), (theirs, ours)]
    )
    lines = []
    for label, fields in missing:
        rivals = [shape for shape in extra if shape[0] == label]
        if not rivals:
            lines.append(f"the copy lacks {label}")
            continue
        closest = min(rivals, key=lambda shape: len(_changed(fields, shape[1])))
        extra.remove(closest)
        lines += [f"{label}: {line}" for line in _changed(fields, closest[1])]
    return lines + [f"only the copy has {label}" for label, _ in extra]


def _changed(before, after):
    names = sorted(name for name in before | after if before.get(name) != after.get(name))
    return [f"{name}: {before.get(name)!s:.300} -> {after.get(name)!s:.300}" for name in names]


def _shapes(objects, copy_name):
    """Each object as text, in which a reference is the name of its target."""
    generated = re.compile(rf"{re.escape(copy_name)}-[\w-]+-[a-z0-9]{{12}}")

    def label(item):
        name = "" if item.kind in _NAMELESS else item.name
        return f"{item.kind} {_ID.sub('', generated.sub('', name))}"

    labels, addresses = {id: label(item) for id, item in objects.items()}, {}
    for item in objects.values():
        if item.kind == "port":
            holder = labels.get(item.body["device_id"].removeprefix("lb-"), label(item))
            addresses |= {held["ip_address"]: f"<{holder}>" for held in item.body["fixed_ips"]}
    addresses |= {i.name: "<floating IP>" for i in objects.values() if i.kind == "floating IP"}

    def plain(value):
        if isinstance(value, dict):
            kept = {plain(k): plain(v) for k, v in value.items() if not _VOLATILE.match(k)}
            return {k: v for k, v in kept.items() if v not in (None, "", [], {})}
        if isinstance(value, list):
            entries = (plain(entry) for entry in value if not str(entry).startswith("stoker:"))
            return sorted(entries, key=lambda entry: json.dumps(entry, sort_keys=True))
        if not isinstance(value, str):
            return value
        text = _MAC.sub("<MAC>", generated.sub("", addresses.get(value, value)))
        return _ID.sub(lambda id: f"<{labels.get(id[0], 'ID')}>", text)

    def fields(item):
        body = item.body | {"name": "" if item.kind in _NAMELESS else _ID.sub("", item.name)}
        body["addresses"] = _without_addresses([*body.get("addresses", {}).values()])
        if item.kind == "server" and body.get("description") == item.name:
            del body["description"]  # Nova copies the name for a client before version 2.19.
        if item.kind == "port":  # Two networks may have the same address.
            body["fixed_ips"] = _without_addresses(body["fixed_ips"])
        if item.kind == "subnet":
            literal = ("gateway_ip", "allocation_pools", "dns_nameservers", "host_routes")
            return plain(body) | {name: body[name] for name in literal}
        return plain(body)

    # A network's other implicit ports come and go with the cloud's agents.
    compared = (
        i for i in objects.values() if not is_implicit(i) or "router_int" in i.body["device_owner"]
    )
    return Counter(json.dumps([label(item), fields(item)], sort_keys=True) for item in compared)


def _without_addresses(value):
    if isinstance(value, dict):
        return {
            k: _without_addresses(v) for k, v in value.items() if k not in ("ip_address", "addr")
        }
    return [*map(_without_addresses, value)] if isinstance(value, list) else value
