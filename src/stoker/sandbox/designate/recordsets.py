"""Record sets: all the records of one name and type in a zone."""

import ipaddress
import re
from collections.abc import Callable, Mapping

from stoker.sandbox.core import Json, Reply, Request, Row
from stoker.sandbox.designate import api
from stoker.sandbox.designate.api import NAME, error, service
from stoker.sandbox.designate.zones import new_recordset, writable_zone

_RECORDSETS = "/v2/zones/{zone_id}/recordsets"
_CHANGEABLE = ("records", "ttl", "description")
_FILTERS = ("name", "type", "ttl", "status", "description")
_FORMATS: Mapping[str, Callable[[str], object]] = {
    "A": ipaddress.IPv4Address,
    "AAAA": ipaddress.IPv6Address,
    "MX": re.compile(rf"\d+ {NAME.pattern}").fullmatch,
    "SRV": re.compile(rf"\d+ \d+ \d+ {NAME.pattern}").fullmatch,
    **dict.fromkeys(("CNAME", "NS", "PTR"), NAME.fullmatch),
    **dict.fromkeys(("TXT", "SPF"), re.compile(r'".*"|\S+').fullmatch),
    **dict.fromkeys(("SSHFP", "CAA", "CERT", "NAPTR"), re.compile(r"\S+( .+){2,}").fullmatch),
}


@service.route("GET", "/v2/recordsets")
@service.route("GET", _RECORDSETS)
def list_recordsets(request: Request, zone_id: str = "") -> Json:
    wanted = {"zone_id": api.find(request, "zone", zone_id)["id"]} if zone_id else {}
    rows = request.world["recordset"].where(**wanted, **api.visible(request))
    return api.page(request, "recordsets", rows, _FILTERS)


@service.route("GET", _RECORDSETS + "/{id}")
def show_recordset(request: Request, zone_id: str, id: str) -> Json:
    api.find(request, "zone", zone_id)
    return api.show(request, api.find(request, "recordset", id, zone_id=zone_id))


@service.route("POST", _RECORDSETS)
def create_recordset(request: Request, zone_id: str) -> Reply:
    zone = writable_zone(request, zone_id)
    given = api.read_body(request, "recordset", "name", "type", *_CHANGEABLE)
    name, kind = api.check_name(given.get("name"), "Host name"), given.get("type")
    if kind not in _FORMATS:
        raise api.invalid_field(["type"], f"'{kind}' is not a valid record type")
    if not f".{name}".lower().endswith(f".{zone['name']}".lower().replace("..", ".")):
        raise _misplaced("RecordSet is not contained within it's parent zone")
    if kind == "CNAME" and name == zone["name"]:
        raise _misplaced("CNAME recordsets may not be created at the zone apex")
    for other in request.world["recordset"].where(zone_id=zone_id, name=name):
        if other["type"] == kind:
            raise error(409, "duplicate_recordset", "Duplicate RecordSet")
        if "CNAME" in (kind, other["type"]):
            raise _misplaced("CNAME recordsets may not share a name with any other records")
    return _change(request, zone, new_recordset(request.world, zone) | given, "CREATE")


@service.route("PUT", _RECORDSETS + "/{id}")
def update_recordset(request: Request, zone_id: str, id: str) -> Reply:
    zone = writable_zone(request, zone_id)
    given = api.read_body(request, "recordset", *_CHANGEABLE)
    return _change(request, zone, {**_unmanaged(request, zone, id), **given}, "UPDATE")


@service.route("DELETE", _RECORDSETS + "/{id}")
def delete_recordset(request: Request, zone_id: str, id: str) -> Reply:
    zone = writable_zone(request, zone_id)
    reply = _change(request, zone, _unmanaged(request, zone, id), "DELETE")
    # The reply says PENDING, but the record set is already deleted.
    request.world["recordset"].delete(id)
    return reply


def _misplaced(message: str) -> Exception:
    return error(400, "invalid_recordset_location", message)


def _unmanaged(request: Request, zone: Row, id: str) -> Row:
    row = api.find(request, "recordset", id, zone_id=zone["id"])
    if row["name"] == zone["name"] and row["type"] in ("NS", "SOA"):
        raise error(400, "bad_request", "Managed records may not be changed")
    return row


def _change(request: Request, zone: Row, row: Row, action: str) -> Reply:
    if zone["type"] == "SECONDARY":
        raise error(403, "forbidden", "The records of a secondary zone cannot be changed")
    if not isinstance(row["records"], list):
        raise api.invalid_field(["records"], "'records' is not a list")
    for position, record in enumerate(row["records"]):
        if not _is_record(row["type"], record):
            message = f"'{record}' is not a '{row['type']}' Record"
            raise api.invalid_field(["records", position], message)
    if len(set(row["records"])) < len(row["records"]):
        raise error(409, "duplicate_record", "Duplicate Record")
    request.world["zone"].update(zone["id"], serial=zone["serial"] + 1)
    # Designate keeps no order among records.
    return api.begin(request, "recordset", {**row, "records": sorted(row["records"])[::-1]}, action)


def _is_record(kind: str, record: object) -> bool:
    try:
        return isinstance(record, str) and _FORMATS[kind](record) is not None
    except ValueError:
        return False
