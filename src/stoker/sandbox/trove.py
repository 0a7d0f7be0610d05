"""Trove: database instances with their databases and users, and clusters. Nothing runs."""

from typing import Any

from stoker.sandbox.core import Json, Reply, Request, Row
from stoker.sandbox.generic import GenericCollection, GenericService
from stoker.sandbox.nova_style import action_of, fault

service = GenericService("database", fault)

_ROOT = "/v1.0/{project}"
_INSTANCE = f"{_ROOT}/instances/{{id}}"
_MISSING = "Resource {} cannot be found."
_DATASTORE = {"type": "mysql", "version": "8.0"}

INSTANCES = (
    GenericCollection(
        api=service,
        table="database_instance",
        path=f"{_ROOT}/instances",
        missing=_MISSING,
        item_key="instance",
        list_key="instances",
        required=("name",),
        optional={"databases": [], "users": [], "nics": [], "datastore": {}, "replica_count": 1}
        | dict.fromkeys(("flavorRef", "volume", "availability_zone", "restorePoint", "replica_of")),
    )
    .serve_reads()
    .assumable("database_instance", status="ACTIVE")
)
CLUSTERS = GenericCollection(
    api=service,
    table="database_cluster",
    path=f"{_ROOT}/clusters",
    missing=_MISSING,
    item_key="cluster",
    list_key="clusters",
    required=("name", "datastore", "instances"),
).serve_reads()


def _instance_fields(request: Request, given: Json) -> Json:
    """The fields of one instance, alone or in a cluster."""
    address = f"203.0.113.{request.world.count('databases') % 250 + 1}"
    if len(given.get("nics", ())) > 1:
        raise fault(400, "Validation error: instance['nics'] is too long")
    for nic in given.get("nics", ()):
        if not nic.get("net-id") and not nic.get("subnet_id"):
            raise fault(400, "Instance network or subnet needs to be specified.")
        if nic.get("ip_address") and not nic.get("subnet_id"):
            raise fault(400, "Instance subnet needs to be specified.")
        for key, table in (("net-id", "network"), ("subnet_id", "subnet")):
            if key in nic:
                service.find_in_service(request, "network", table, nic[key])
        address = nic.get("ip_address", address)
    flavor = service.find_in_service(request, "compute", "flavor", given["flavorRef"])
    volume = service.fields(given["volume"], ("size",))
    return {"flavor": {"id": flavor["id"]}, "volume": volume, "ip": [address], "status": "BUILD"}


def _named(entries: list[Json]) -> dict[str, Json]:
    return {entry["name"]: entry for entry in entries}


def _users(entries: list[Json]) -> dict[str, Json]:
    users = [
        service.fields(entry, ("name", "password"), ("host", "databases")) for entry in entries
    ]
    return {f"{u['name']}@{u.get('host', '%')}": {"host": "%", "databases": []} | u for u in users}


def _ready(request: Request, id: str) -> Row:
    instance = INSTANCES.find(request, id)
    if instance["status"] != "ACTIVE":
        raise fault(422, f"Instance {id} is not ready.")
    return instance


def _begin(request: Request, id: str, status: str, result: Json | None) -> None:
    request.world[INSTANCES.table].update(id, status=status, operating_status="")
    if result is not None:
        result = result | {"status": "ACTIVE", "operating_status": "HEALTHY"}
    if request.world.should_fail:
        result = {"status": "ERROR", "fault": {"message": "The guest agent did not answer."}}
    service.after(request.world, 60, INSTANCES.table, id, result)


def _as_replica(given: Json, source: Row) -> Json:
    for key, word in ("flavorRef", "flavor"), ("datastore", "datastore"), ("volume", "volume"):
        if given[key]:
            raise fault(400, f"Cannot specify {word} when creating replicas.")
    if given["databases"] or given["users"]:
        raise fault(400, "Cannot create a replica with users or databases.")
    if any(nic.get("ip_address") for nic in given["nics"]):
        raise fault(400, "Cannot specify IP address when creating replicas.")
    inherited = {key: source[key] for key in ("datastore", "volume") if key in source}
    flavor = source.get("flavor", {"id": "1"})["id"]
    return given | {"volume": {"size": 1}, "flavorRef": flavor} | inherited


@service.route("POST", INSTANCES.path)
def create_instance(request: Request, project: str) -> Reply:
    given, id = INSTANCES.given(request), request.world.new_id()
    if source := given["replica_of"]:
        given = _as_replica(given, _ready(request, source))
    service.fields(given, ("flavorRef", "volume"), given)
    fields = {
        "id": id,
        "name": given["name"],
        "datastore": _DATASTORE | given["datastore"],
        "links": [{"rel": "self", "href": f"{request.root}{request.path}/{id}"}],
        "_source": source,
        "_databases": _named(given["databases"]),
        "_users": _users(given["users"]),
    }
    instance = INSTANCES.add(request, fields | _instance_fields(request, given))
    _begin(request, id, "BUILD", {})
    return INSTANCES.reply(instance)


@service.route("PUT", _INSTANCE, status=202)
def rename_instance(request: Request, project: str, id: str) -> None:
    changes = service.fields(service.fields(request.json, ("instance",))["instance"], ("name",))
    request.world[INSTANCES.table].update(INSTANCES.find(request, id)["id"], changes)


@service.route("POST", f"{_INSTANCE}/action", status=202)
def resize_instance(request: Request, project: str, id: str) -> None:
    instance, (_, wanted) = _ready(request, id), action_of(request, ["resize"])
    if "volume" in wanted:
        if wanted["volume"]["size"] <= instance["volume"]["size"]:
            raise fault(400, "The new volume 'size' must be larger than the current volume size.")
        return _begin(request, id, "RESIZE", {"volume": wanted["volume"]})
    flavor = service.find_in_service(request, "compute", "flavor", wanted.get("flavorRef"))["id"]
    if flavor == instance["flavor"]["id"]:
        raise fault(400, "The new flavor id must be different than the current flavor id.")
    return _begin(request, id, "RESIZE", {"flavor": {"id": flavor}})


@service.route("DELETE", _INSTANCE, status=202)
def delete_instance(request: Request, project: str, id: str) -> None:
    if INSTANCES.find(request, id)["status"] in ("BUILD", "RESIZE"):
        raise fault(422, f"Instance {id} is not ready.")
    if request.world[INSTANCES.table].count("_source", id):
        raise fault(403, "The replica source cannot be deleted without detaching the replicas.")
    _begin(request, id, "SHUTDOWN", None)


def _kind(request: Request) -> str:
    """The path segment after the instance's ID: "users" or "databases"."""
    return request.path.split("/")[5]


def _contents(request: Request, id: str, kind: str, name: str | None = None) -> dict[str, Any]:
    """A copy of an instance's databases or users. Refuse if `name` is not among them."""
    contents = dict(_ready(request, id)[f"_{kind}"])
    if name is not None and name not in contents:
        raise fault(404, f"{name} cannot be found on the instance.")
    return contents


@service.route("GET", f"{_INSTANCE}/users")
@service.route("GET", f"{_INSTANCE}/databases")
def list_contents(request: Request, project: str, id: str) -> Json:
    kind = _kind(request)
    contents = _contents(request, id, kind).values()
    return {kind: [{k: v for k, v in entry.items() if k != "password"} for entry in contents]}


@service.route("POST", f"{_INSTANCE}/users", status=202)
@service.route("POST", f"{_INSTANCE}/databases", status=202)
def add_contents(request: Request, project: str, id: str) -> None:
    kind = _kind(request)
    contents = _contents(request, id, kind)
    new = (_users if kind == "users" else _named)(service.fields(request.json, (kind,))[kind])
    if duplicates := contents.keys() & new.keys():
        raise fault(400, f"One with the name {min(duplicates)} already exists.")
    request.world[INSTANCES.table].update(id, {f"_{kind}": contents | new})


@service.route("DELETE", f"{_INSTANCE}/users/{{name}}", status=202)
@service.route("DELETE", f"{_INSTANCE}/databases/{{name}}", status=202)
def drop_contents(request: Request, project: str, id: str, name: str) -> None:
    kind, name = _kind(request), name.replace("%2e", ".")
    contents = _contents(request, id, kind, name)
    del contents[name]
    request.world[INSTANCES.table].update(id, {f"_{kind}": contents})


@service.route("PUT", f"{_INSTANCE}/users", status=202)
def change_passwords(request: Request, project: str, id: str) -> None:
    for name, user in _users(service.fields(request.json, ("users",))["users"]).items():
        contents = _contents(request, id, "users", name)
        contents[name] = contents[name] | {"password": user["password"]}
        request.world[INSTANCES.table].update(id, _users=contents)


@service.route("PUT", f"{_INSTANCE}/users/{{name}}/databases", status=202)
@service.route("DELETE", f"{_INSTANCE}/users/{{name}}/databases/{{database}}", status=202)
def set_access(request: Request, project: str, id: str, name: str, database: str = "") -> None:
    name = name.replace("%2e", ".")
    contents = _contents(request, id, "users", name)
    granted = _named([*contents[name]["databases"], *(request.json or {}).get("databases", ())])
    granted.pop(database, None)
    contents[name] = contents[name] | {"databases": list(granted.values())}
    request.world[INSTANCES.table].update(id, _users=contents)


@service.route("POST", CLUSTERS.path)
def create_cluster(request: Request, project: str) -> Reply:
    world, given = request.world, CLUSTERS.given(request)
    members = [
        {"id": world.new_id()}
        | _instance_fields(
            request, service.fields(member, ("flavorRef", "volume"), ("nics", "availability_zone"))
        )
        for member in given["instances"]
    ]
    cluster = CLUSTERS.add(request, given | {"instances": members, "task": {"name": "BUILDING"}})
    built = {
        "task": {"name": "NONE"},
        "ip": [member["ip"][0] for member in members],
        "instances": [
            member | {"status": "ERROR" if world.should_fail else "ACTIVE"} for member in members
        ],
    }
    service.after(world, 90, CLUSTERS.table, cluster["id"], built)
    return CLUSTERS.reply(cluster)


@service.route("DELETE", f"{CLUSTERS.path}/{{id}}", status=202)
def delete_cluster(request: Request, project: str, id: str) -> None:
    if CLUSTERS.find(request, id)["task"]["name"] == "BUILDING":
        raise fault(422, "This action cannot be performed while the cluster task is 'BUILDING'.")
    request.world[CLUSTERS.table].update(id, task={"name": "DELETING"})
    service.after(request.world, 20, CLUSTERS.table, id, None)
