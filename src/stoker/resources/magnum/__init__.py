"""Magnum's clusters and their templates, and the retired bays on top of them."""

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
