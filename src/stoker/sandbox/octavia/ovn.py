"""The trait `ovn`: the ports from which Octavia's OVN provider sends health checks."""

from contextlib import suppress

from stoker.sandbox.core import Refusal, World

_OWNER = "ovn-lb-hm:distributed"


def update_health_check_ports(world: World) -> None:
    """Keep one port on each subnet that has a monitored member."""
    wanted = {
        member["subnet_id"] or world["loadbalancer"][member["loadbalancer_id"]]["vip_subnet_id"]
        for monitor in world["healthmonitor"]
        for member in world["member"].where(pool_id=monitor["pool_id"])
    }
    ports = {port["name"]: port for port in world["port"].where(device_owner=_OWNER)}
    for subnet in filter(None, map(world["subnet"].get, sorted(wanted))):
        if not ports.pop(name := f"ovn-lb-hm-{subnet['id']}", None):
            port = {
                "name": name,
                "device_id": name,
                "device_owner": _OWNER,
                "project_id": subnet["project_id"],
                "network_id": subnet["network_id"],
                "port_security_enabled": False,
                "fixed_ips": [{"subnet_id": subnet["id"]}],
            }
            with suppress(Refusal):  # The subnet may be full.
                world.call(world.admin, "network", "POST", "/v2.0/ports", {"port": port})
    for unused in ports.values():
        world.call(world.admin, "network", "DELETE", f"/v2.0/ports/{unused['id']}")
