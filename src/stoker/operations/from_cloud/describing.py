"""Makes a draft of each selected object, from the properties that its type observes."""

import asyncio
from collections.abc import Collection, Mapping, Set

from stoker.engine.observation import observe_object
from stoker.engine.session import Session
from stoker.model.errors import NotFound
from stoker.model.resource import Health
from stoker.operations.from_cloud import compute, networking, security_groups, services
from stoker.operations.from_cloud.draft import Draft, Drafts, without_defaults
from stoker.operations.from_cloud.kinds import LINKS, PROVIDER_NETWORK, TYPES
from stoker.operations.from_cloud.project import Project
from stoker.operations.from_cloud.secrets import hide_secrets
from stoker.resources.rest import RestType
from stoker.sweep.kinds import Item

_UNEXPRESSED: Mapping[str, Mapping[str, object]] = {
    "load balancer": {"vip_qos_policy_id": None, "additional_vips": None},
    "listener": {
        "insert_headers": None,
        "timeout_client_data": 50000,
        "timeout_member_connect": 5000,
        "timeout_member_data": 50000,
        "timeout_tcp_inspect": 0,
        "client_authentication": "NONE",
        "client_ca_tls_container_ref": None,
        "hsts_max_age": None,
    },
    "pool": {"tls_container_ref": None, "ca_tls_container_ref": None, "crl_container_ref": None},
    "member": {"name": None, "backup": False},
    "health monitor": {"name": None, "max_retries_down": 3, "domain_name": None},
    "L7 policy": {"redirect_http_code": 302},
}
"""The fields for which the types have no property, each with its usual value."""


async def observe_all(
    session: Session, project: Project, items: Collection[Item]
) -> tuple[dict[Item, Draft], dict[Item, str]]:
    """The drafts, and the reason for each object that cannot be a resource."""
    results = await asyncio.gather(*(_observe(session, project, item) for item in items))
    by_item = dict(zip(items, results, strict=True))
    return (
        {item: result for item, result in by_item.items() if isinstance(result, Draft)},
        {item: result for item, result in by_item.items() if isinstance(result, str)},
    )


async def refine(drafts: Drafts, named: Set[Item]) -> None:
    """Take out what the cloud chose, and note what is lacking. A `named` rule stays a resource."""
    for item, draft in drafts.by_item.items():
        draft.drop("tenant_id")
        hide_secrets(draft)
        if "tags" in draft.properties:
            draft.drop("tags")
            draft.properties |= {"tags": tags} if (tags := _user_tags(item)) else {}
        elif tags := _user_tags(item):
            draft.lacks.append(f"its tags ({', '.join(tags)})")
        for name, usual in _UNEXPRESSED.get(item.kind, {}).items():
            if (value := item.body.get(name)) and value != usual:
                draft.lacks.append(f"its {name}" if name == "name" else f"its {name} setting")
    security_groups.refine(drafts, named)
    await networking.refine(drafts)
    await compute.refine(drafts, named)
    await services.refine(drafts)
    for item, draft in drafts.by_item.items():
        parts = drafts.project.parts_of(item)
        outside = [p for p in parts if p in drafts.excluded and p.kind not in ("port", "volume")]
        draft.lacks += sorted(f"the {part}, which is not imported" for part in outside)


def _user_tags(item: Item) -> list[str]:
    """Without the mark that stays on the parts of a load balancer that Stoker created."""
    return sorted(tag for tag in item.tags if not tag.startswith("stoker:"))


async def _observe(session: Session, project: Project, item: Item) -> Draft | str:
    is_provider_network = item.kind == "network" and item.body.get("provider:physical_network")
    type = session.catalogue.get(PROVIDER_NETWORK if is_provider_network else TYPES[item.kind])
    assert type
    known = project.known.get(item, {})
    if item.kind in LINKS:
        return Draft(item, type, known, dict(known))
    if item.kind == "server":
        known = {"user_data_format": "RAW"}
    try:
        observation = await observe_object(session, type.name, item.id, known=known)
    except NotFound:
        return "it is being deleted"
    if observation.health is Health.BROKEN:
        return "it is in an error state, so the next `up` would replace it"
    observed = known | observation.properties
    resets = dict(type.resets) if isinstance(type, RestType) else {}
    return Draft(item, type, observed, without_defaults(observed, type.schema.properties, resets))
