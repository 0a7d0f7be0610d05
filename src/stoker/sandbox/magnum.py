"""Magnum: cluster templates and clusters. A cluster creates no servers."""

from stoker.sandbox.core import Json, Reply, Request, Row, World
from stoker.sandbox.generic import GenericCollection, GenericService, listed_error
from stoker.sandbox.traits import has_trait

service = GenericService("container-infrastructure-management", listed_error, ("1.1", "1.11"))

_TEXTS = (
    "name flavor_id master_flavor_id keypair_id external_network_id fixed_network fixed_subnet "
    "docker_volume_size docker_storage_driver network_driver volume_driver http_proxy "
    "https_proxy no_proxy dns_nameserver"
)
_FLAGS = "tls_disabled public registry_enabled master_lb_enabled floating_ip_enabled"
_REFERENCES = {
    "image_id": ("image", "image"),
    "flavor_id": ("compute", "flavor"),
    "master_flavor_id": ("compute", "flavor"),
    "external_network_id": ("network", "network"),
    "fixed_network": ("network", "network"),
    "fixed_subnet": ("network", "subnet"),
}

TEMPLATES = (
    GenericCollection(
        api=service,
        table="cluster_template",
        path="/v1/clustertemplates",
        missing="ClusterTemplate {} could not be found.",
        list_key="clustertemplates",
        id_key="uuid",
        required=("image_id", "coe"),
        optional={"labels": {}, "server_type": "vm"}
        | dict.fromkeys(_TEXTS.split())
        | dict.fromkeys(_FLAGS.split(), False),
        filters=(),
    )
    .serve_reads()
    .assumable("cluster_template", coe="kubernetes", master_lb_enabled=True)
)
CLUSTERS = GenericCollection(
    api=service,
    table="cluster",
    path="/v1/clusters",
    missing="Cluster {} could not be found.",
    list_key="clusters",
    id_key="uuid",
    required=("cluster_template_id",),
    optional={"node_count": 1, "master_count": 1, "create_timeout": 60}
    | dict.fromkeys(("name", "keypair", "discovery_url")),
    filters=(),
).serve_reads()


def _patched(request: Request, kind: GenericCollection, row: Row, *changeable: str) -> Json:
    changed = kind.patched(request, row, changeable)
    for step in request.json if isinstance(request.json, list) else [request.json]:
        if step["op"] == "add" and row[step["path"].removeprefix("/")] is not None:
            advice = "please use 'replace' operation instead."
            raise service.error(400, f"The attribute {step['path']} has existed, {advice}")
    return changed


def _addresses(first: int, count: int) -> list[str]:
    return [f"198.51.100.{first + index}" for index in range(count)]


@service.route("POST", TEMPLATES.path)
def create_template(request: Request) -> Reply:
    given = TEMPLATES.given(request)
    for name, (type, table) in _REFERENCES.items():
        if given[name]:
            service.find_in_service(request, type, table, given[name])
    if given["coe"] != "kubernetes" and not has_trait(request.world, "train"):
        reason = f"Value: '{given['coe']}'. Value should be one of: kubernetes"
        raise service.error(400, f"Invalid input for field/attribute coe. {reason}")
    size = given["docker_volume_size"]
    if given["docker_storage_driver"] == "devicemapper" and (size or 0) < 3:
        reason = "expecting minimum value 3GB for devicemapper storage driver."
        raise service.error(400, f"docker volume size {size} GB is not valid, {reason}")
    given["docker_storage_driver"] = given["docker_storage_driver"] or "overlay2"
    if given["public"] and not request.caller.is_admin:
        raise service.error(403, "Not authorized to set public flag for cluster template.")
    return TEMPLATES.reply(TEMPLATES.add(request, given), 201)


@service.route("PATCH", "/v1/clustertemplates/{id}")
def update_template(request: Request, id: str) -> Reply:
    changed = _patched(request, TEMPLATES, TEMPLATES.find(request, id), "name", "public")
    return TEMPLATES.reply(request.world[TEMPLATES.table].put(changed))


@service.route("DELETE", "/v1/clustertemplates/{id}")
def delete_template(request: Request, id: str) -> None:
    TEMPLATES.find(request, id)
    if request.world["cluster"].count("cluster_template_id", id):
        raise service.error(400, f"ClusterTemplate {id} is referenced by one or multiple clusters.")
    request.world[TEMPLATES.table].delete(id)


def _outcome(world: World, action: str, result: Json | None) -> Json | None:
    if world.should_fail:
        return {"status": f"{action}_FAILED", "status_reason": "No valid host was found."}
    return result and result | {"status": f"{action}_COMPLETE", "status_reason": None}


def _begin(request: Request, id: str, action: str, result: Json | None) -> Json:
    world = request.world
    world["cluster"].update(id, status=f"{action}_IN_PROGRESS", updated_at=world.timestamp())
    service.after(world, 120, "cluster", id, _outcome(world, action, result))
    return {"uuid": id}


@service.transition
def record_cluster(world: World, cluster: Json) -> None:
    world["cluster"].put(cluster)


@service.route("POST", CLUSTERS.path, status=202)
def create_cluster(request: Request) -> Json:
    given = CLUSTERS.given(request)
    template = TEMPLATES.find(request, given["cluster_template_id"])
    if given["master_count"] > 1 and not template["master_lb_enabled"]:
        raise service.error(400, "master_count must be 1 when master_lb_enabled is False")
    given["keypair"] = given["keypair"] or template["keypair_id"]
    built = {
        "api_address": "https://198.51.100.10:6443",
        "stack_id": request.world.new_id(),
        "coe_version": "v1.30.0",
        "container_version": "1.7.0",
        "master_addresses": _addresses(10, given["master_count"]),
        "node_addresses": _addresses(50, given["node_count"]),
    }
    world, id = request.world, request.world.new_id()
    cluster = given | dict.fromkeys([*built, "status_reason", "updated_at"])
    cluster |= {"id": id, "project_id": request.caller.project_id, "created_at": world.timestamp()}
    # The conductor writes the row after the API has answered.
    world.later(1, record_cluster, cluster=cluster | {"status": "CREATE_IN_PROGRESS"})
    service.after(world, 120, "cluster", id, _outcome(world, "CREATE", built))
    return {"uuid": id}


def _resize(request: Request, id: str, count: int) -> Json:
    request.world["cluster"].update(id, node_count=count)
    return _begin(request, id, "UPDATE", {"node_addresses": _addresses(50, count)})


@service.route("PATCH", "/v1/clusters/{id}", status=202)
def update_cluster(request: Request, id: str) -> Json:
    cluster = CLUSTERS.find(request, id)
    count = _patched(request, CLUSTERS, cluster, "node_count")["node_count"]
    if not cluster["status"].endswith("COMPLETE"):
        return {"uuid": id}  # The conductor refuses, after the API has answered.
    return _resize(request, id, count)


@service.route("POST", "/v1/clusters/{id}/actions/resize", status=202)
def resize_cluster(request: Request, id: str) -> Json:
    count = service.fields(request.json, ("node_count",))["node_count"]
    return _resize(request, CLUSTERS.find(request, id)["id"], count)


@service.route("DELETE", "/v1/clusters/{id}")
def delete_cluster(request: Request, id: str) -> None:
    _begin(request, CLUSTERS.find(request, id)["id"], "DELETE", None)
