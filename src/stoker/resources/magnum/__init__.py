"""Magnum's clusters and cluster templates, and the retired bay types."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Magnum::ClusterTemplate": "cluster:ClusterTemplate",
        "OS::Magnum::BayModel": "cluster:ClusterTemplate",
        "OS::Magnum::Cluster": "cluster:Cluster",
        "OS::Magnum::Bay": "cluster:Bay",
    },
    lookups={"cluster_template": "cluster:template_by_name"},
)
