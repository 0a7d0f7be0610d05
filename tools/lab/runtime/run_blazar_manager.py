"""Run Blazar's manager with imaginary compute hosts: any name is a host with no servers.

Blazar refuses a host that has servers, and would move the lab's only host into an aggregate
of its own. A lease's aggregate, flavor and server group are real.
"""

import sys
import uuid

from blazar.cmd import manager
from blazar.utils.openstack import nova, placement


def _ignore(*arguments, **options):
    pass


class Inventory:
    def get_servers_per_host(self, host):
        return None

    def get_host_details(self, host):
        return {
            "id": str(uuid.uuid4()),
            "availability_zone": "nova",
            "hypervisor_hostname": host,
            "service_name": host,
            "hypervisor_type": "fake",
            "hypervisor_version": 1,
            "cpu_info": '{"arch": "x86_64"}',
            "vcpus": 8,
            "memory_mb": 8192,
            "local_gb": 100,
        }


class Placement:
    def get_resource_provider(self, name):
        return {"uuid": name}

    def get_inventory(self, provider):
        return {"inventories": {}}

    def get_traits(self, provider):
        return []

    create_reservation_provider = delete_reservation_provider = _ignore
    create_reservation_class = delete_reservation_class = _ignore
    update_reservation_inventory = delete_reservation_inventory = _ignore


nova.NovaInventory = Inventory
nova.ReservationPool.add_computehost = nova.ReservationPool.remove_computehost = _ignore
placement.BlazarPlacementClient = Placement
sys.exit(manager.main())
