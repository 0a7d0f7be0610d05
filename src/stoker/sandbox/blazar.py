"""Blazar: leases and reservable hosts. Capacity is unlimited, and no lease ever starts."""

from datetime import datetime

from stoker.sandbox.core import Json, Refusal, Reply, Request
from stoker.sandbox.generic import GenericCollection, GenericService


def _error(status: int, message: str) -> Refusal:
    return Refusal(status, {"error_code": status, "error_message": message, "error_name": status})


service = GenericService("reservation", _error)

# For each resource type: a reservation's required fields, and its optional field.
_RESERVATIONS = {
    "physical:host": (("min", "max", "hypervisor_properties", "resource_properties"), "before_end"),
    "virtual:instance": (
        ("amount", "vcpus", "memory_mb", "disk_gb", "resource_properties"),
        "affinity",
    ),
}
_HARDWARE = {
    "hypervisor_type": "QEMU",
    "hypervisor_version": 8002002,
    "vcpus": 16,
    "memory_mb": 65536,
    "local_gb": 500,
    "cpu_info": '{"arch": "x86_64"}',
    "reservable": True,
    "status": None,
}

LEASES = GenericCollection(
    api=service,
    table="lease",
    path="/v1/leases",
    missing="Object with lease_id {} not found",
    item_key="lease",
    list_key="leases",
    unique="name",
).serve_reads()
HOSTS = GenericCollection(
    api=service,
    table="reservable_host",
    path="/v1/os-hosts",
    missing="Object with host_id {} not found",
    item_key="host",
    list_key="hosts",
    unique="hypervisor_hostname",
    is_global=True,
).serve_reads()


def _date(text: object) -> str:
    try:
        return datetime.strptime(str(text), "%Y-%m-%d %H:%M").isoformat(timespec="microseconds")
    except ValueError:
        raise _error(400, f"{text} is an invalid date. Required format: %Y-%m-%d %H:%M") from None


def _reservation(request: Request, given: Json) -> Json:
    if given.get("resource_type") not in _RESERVATIONS:
        raise _error(400, f"The {given.get('resource_type')} resource type is not supported")
    required, optional = _RESERVATIONS[given["resource_type"]]
    fields = service.fields(given, ("resource_type", *required), (optional,))
    if fields.get("min", 0) > fields.get("max", 0):
        raise _error(400, "Invalid values for min/max of hosts.")
    return fields | {"id": request.world.new_id(), "status": "pending"}


@service.route("POST", LEASES.path)
def create_lease(request: Request) -> Reply:
    required = ("name", "start_date", "end_date", "reservations")
    given = service.fields(request.json, required, ("events", "before_end_date"))
    start, end = _date(given["start_date"]), _date(given["end_date"])
    if start < request.world.timestamp("%Y-%m-%dT%H:%M"):
        raise _error(400, "Start date must be later than current date")
    if end <= start:
        raise _error(400, "End date must be later than start date.")
    events = [
        {"event_type": "start_lease", "time": start},
        {"event_type": "end_lease", "time": end},
    ]
    fields = {
        "name": given["name"],
        "start_date": start,
        "end_date": end,
        "reservations": [
            _reservation(request, reservation) for reservation in given["reservations"]
        ],
        "events": [*given.get("events", ()), *events],
        "status": "ERROR" if request.world.should_fail else "PENDING",
        "degraded": False,
        "user_id": request.caller.user_id,
        "trust_id": request.world.new_hex(),
    }
    return LEASES.reply(LEASES.add(request, fields), 201)


@service.route("PUT", "/v1/leases/{id}")
def update_lease(request: Request, id: str) -> Reply:
    given = service.fields(request.json, (), ("name", "start_date", "end_date"))
    changes = {name: value if name == "name" else _date(value) for name, value in given.items()}
    return LEASES.reply(request.world["lease"].update(LEASES.find(request, id)["id"], changes))


@service.route("DELETE", "/v1/leases/{id}")
def delete_lease(request: Request, id: str) -> None:
    request.world["lease"].delete(LEASES.find(request, id)["id"])


@service.route("POST", HOSTS.path)
def enrol_host(request: Request) -> Reply:
    given = service.fields(request.json, ("name",), request.json or ())
    name = given.pop("name")
    known = {
        "id": str(request.world.count("reservable hosts")),
        "hypervisor_hostname": name,
        "service_name": name,
        "trust_id": request.world.new_hex(),
    }
    return HOSTS.reply(HOSTS.add(request, given | _HARDWARE | known), 201)


@service.route("PUT", "/v1/os-hosts/{id}")
def set_capabilities(request: Request, id: str) -> Reply:
    HOSTS.authorise(request)
    given = service.fields(request.json, (), request.json or ())
    return HOSTS.reply(request.world[HOSTS.table].update(HOSTS.find(request, id)["id"], given))


@service.route("DELETE", "/v1/os-hosts/{id}")
def delete_host(request: Request, id: str) -> None:
    HOSTS.authorise(request)
    id = HOSTS.find(request, id)["id"]
    if len(request.world["lease"]) and len(request.world[HOSTS.table]) == 1:
        raise _error(409, f"Can't delete host {id}. The host is reserved.")
    request.world[HOSTS.table].delete(id)
