"""Manila's shares, share types, share networks and security services."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Manila::Share": "share:Share",
        "OS::Manila::ShareType": "settings:ShareType",
        "OS::Manila::ShareNetwork": "settings:ShareNetwork",
        "OS::Manila::SecurityService": "settings:SecurityService",
    },
    lookups={
        "share_type": "api:type_by_name",
        "share_network": "api:network_by_name",
        "share_snapshot": "api:snapshot_by_name",
        "security_service": "api:service_by_name",
    },
)
