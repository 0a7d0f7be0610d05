"""A Magnum driver that builds no cluster. The conductor's next poll finds each change done."""

from magnum.drivers.common import driver

FAILING_NODE_COUNT = 13


class Driver(driver.Driver):
    provides = [{"server_type": "vm", "os": "lab", "coe": "kubernetes"}]

    def update_cluster_status(self, context, cluster, use_admin_ctx=False):
        action = cluster.status.removesuffix("_IN_PROGRESS")
        if action != "DELETE" and cluster.node_count == FAILING_NODE_COUNT:
            cluster.status = f"{action}_FAILED"
            cluster.status_reason = f"The lab refuses {FAILING_NODE_COUNT} nodes"
        else:
            cluster.status = f"{action}_COMPLETE"
        for subnet, group in enumerate(cluster.nodegroups):
            group.node_addresses = [f"10.0.{subnet}.{10 + n}" for n in range(group.node_count)]
            group.status = cluster.status
            group.save()
        cluster.api_address = "https://cluster.invalid:6443"
        cluster.save()

    def _accept(self, *arguments, **options):
        pass

    create_cluster = update_cluster = resize_cluster = upgrade_cluster = delete_cluster = _accept
    create_nodegroup = update_nodegroup = delete_nodegroup = _accept
    create_federation = update_federation = delete_federation = _accept
