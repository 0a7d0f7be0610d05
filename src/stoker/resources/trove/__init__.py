"""Trove's instances and clusters, and RDS instances implemented on Trove."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Trove::Instance": "instance:Instance",
        "OS::Trove::Cluster": "cluster:Cluster",
        "AWS::RDS::DBInstance": "rds:DBInstance",
    },
    lookups={"database_instance": "instance:by_name"},
)
