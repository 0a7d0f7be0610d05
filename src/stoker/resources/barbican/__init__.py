"""The key manager: Barbican's secrets, containers of secrets, and orders for generated keys."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Barbican::Secret": "secret:Secret",
        "OS::Barbican::GenericContainer": "container:GenericContainer",
        "OS::Barbican::CertificateContainer": "container:CertificateContainer",
        "OS::Barbican::RSAContainer": "container:RsaContainer",
        "OS::Barbican::Order": "order:Order",
    },
    quotas={"key-manager": "api:free_quota"},
)
