"""Runs Magnum's Heat driver for one cluster, in Magnum's own virtual environment.

Each line of stdin is a JSON list: a method of `Conductor` and its arguments. Each line of stdout
is the cluster's state afterwards. Magnum's database, trustee and certificates are left out.
"""

import json
import sys
import uuid
from types import SimpleNamespace
from unittest.mock import patch

from magnum.common import context, keystone
from magnum.conf import CONF
from magnum.drivers.heat import driver as heat_driver
from magnum.drivers.k8s_fedora_coreos_v1.driver import Driver

LABELS = {"boot_volume_size": "1", "etcd_volume_size": "1"}


class Record(SimpleNamespace):
    """Stands in for one of Magnum's database objects."""

    def __init__(self, **fields):
        defaults = {"stack_id": None, "status": "CREATE_IN_PROGRESS", "status_reason": None}
        shared = {"uuid": str(uuid.uuid4()), "labels": LABELS, "docker_volume_size": 1}
        super().__init__(**defaults | shared | fields)

    def __contains__(self, field):
        return field in vars(self)

    def save(self):
        pass


def node_group(name, role, is_default=True):
    server = {"flavor_id": "m1.micro", "image_id": "cirros", "node_addresses": None}
    return Record(name=name, role=role, is_default=is_default, node_count=1, **server)


def new_cluster(project_id):
    masters, workers = node_group("masters", "master"), node_group("workers", "worker")
    template = Record(
        cluster_distro="fedora-coreos",
        dns_nameserver="192.0.2.53",
        docker_storage_driver="overlay2",
        external_network_id="public",
        fixed_network=None,
        network_driver="calico",
        no_proxy=None,
        registry_enabled=False,
        tls_disabled=False,
        volume_driver=None,
    )
    return Record(
        name="kube",
        project_id=project_id,
        cluster_template=template,
        nodegroups=[masters, workers],
        default_ng_master=masters,
        default_ng_worker=workers,
        api_address=None,
        create_timeout=60,
        # With both of these set, Magnum does not contact etcd's discovery service.
        discovery_url="http://discovery.invalid",
        master_addresses=["192.0.2.1"],
        fixed_network=None,
        fixed_subnet=None,
        floating_ip_enabled=True,
        keypair="default",
        master_lb_enabled=True,
        node_count=1,
        trustee_user_id="trustee",
        trustee_username="trustee",
        trustee_password="password",
    )


class Conductor:
    def __init__(self, token, token_body):
        project_id = token_body["project"]["id"]
        self.context = context.RequestContext(
            auth_token=token,
            auth_token_info={"token": token_body},
            project_id=project_id,
            user_name=token_body["user"]["name"],
            is_admin=False,
        )
        self.driver, self.cluster = Driver(), new_cluster(project_id)

    def create(self):
        self.driver.create_cluster(self.context, self.cluster, 60)
        for group in self.cluster.nodegroups:
            group.stack_id = self.cluster.stack_id

    def resize(self, count, remove=None):
        workers = self.cluster.default_ng_worker
        workers.node_count = count
        self.driver.resize_cluster(self.context, self.cluster, None, count, remove, workers)

    def add_node_group(self, name):
        others, group = self.cluster.nodegroups, node_group(name, "worker", is_default=False)
        group.destroy = lambda: setattr(self.cluster, "nodegroups", others)
        self.cluster.nodegroups = [*others, group]
        self.driver.create_nodegroup(self.context, self.cluster, group)

    def rotate_certificate(self):
        self.driver.rotate_ca_certificate(self.context, self.cluster)

    def delete(self):
        self.driver.delete_cluster(self.context, self.cluster)

    def poll(self):
        self.driver.update_cluster_status(self.context, self.cluster, use_admin_ctx=True)

    def state(self):
        cluster = self.cluster
        return {
            "status": cluster.status,
            "stack_id": cluster.stack_id,
            "api_address": cluster.api_address,
            "addresses": {group.name: group.node_addresses for group in cluster.nodegroups},
            "reasons": [group.status_reason for group in cluster.nodegroups],
        }


def main():
    CONF([], default_config_files=[])
    CONF.set_override("region_name", "RegionOne", "cinder_client")
    conductor = Conductor(*json.loads(input()))
    template = conductor.cluster.cluster_template
    with (
        patch.object(keystone.KeystoneClientV3, "trustee_domain_id", "default"),
        patch.object(keystone, "is_octavia_enabled", return_value=True),
        patch.object(context, "get_admin_context", return_value=conductor.context),
        patch.object(heat_driver.HeatPoller, "_delete_complete"),
        patch("magnum.conductor.utils.retrieve_cluster_template", return_value=template),
    ):
        for line in sys.stdin:
            method, *arguments = json.loads(line)
            getattr(conductor, method)(*arguments)
            print(json.dumps(conductor.state()), flush=True)


if __name__ == "__main__":
    main()
