"""Servers (Nova and AWS types), flavors, key pairs, server groups, aggregates and quotas."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "AWS::EC2::Instance": "instance:Instance",
        "OS::Nova::Flavor": "flavor:Flavor",
        "OS::Nova::HostAggregate": "aggregate:HostAggregate",
        "OS::Nova::KeyPair": "keypair:KeyPair",
        "OS::Nova::Quota": "quota:NovaQuota",
        "OS::Nova::Server": "server:Server",
        "OS::Nova::ServerGroup": "server_group:ServerGroup",
    },
    lookups={kind: f"lookups:{kind}" for kind in ("flavor", "keypair", "server", "server_group")},
    quotas={"compute": "lookups:free_quota"},
)
