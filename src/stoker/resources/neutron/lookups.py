"""Finding Neutron's objects by name, and reading how much of its quota is free."""

from stoker.model.cloud import Cloud
from stoker.model.errors import Forbidden, Gone
from stoker.resources.lookup import ByName
from stoker.resources.neutron import api

network = ByName("network", api.NETWORKS)
subnet = ByName("subnet", api.SUBNETS)
port = ByName("port", api.PORTS)
router = ByName("router", api.ROUTERS)
security_group = ByName("security group", api.SECURITY_GROUPS, prefer_own=True)
floating_ip = ByName("floating IP", api.FLOATING_IPS, name_key="floating_ip_address")
segment = ByName("segment", api.SEGMENTS)
subnetpool = ByName("subnet pool", api.SUBNET_POOLS)
address_scope = ByName("address scope", api.ADDRESS_SCOPES)
qos_policy = ByName("QoS policy", api.QOS_POLICIES)


async def free_quota(cloud: Cloud) -> dict[str, int]:
    if not await cloud.supports(api.NETWORK, "quota_details"):
        return {}
    try:
        reply = await cloud.request(api.NETWORK, "GET", f"/quotas/{cloud.project_id}/details")
    except (Forbidden, Gone):
        return {}
    return {
        name: quota["limit"] - quota["used"] - quota.get("reserved", 0)
        for name, quota in reply.json["quota"].items()
        if quota["limit"] >= 0
    }
