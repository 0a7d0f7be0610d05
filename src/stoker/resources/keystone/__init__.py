"""Identity: Keystone's directory, its role assignments and its catalog."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Keystone::Domain": "directory:Domain",
        "OS::Keystone::Project": "directory:Project",
        "OS::Keystone::Role": "directory:Role",
        "OS::Keystone::User": "users_and_groups:User",
        "OS::Keystone::Group": "users_and_groups:Group",
        "OS::Keystone::UserRoleAssignment": "users_and_groups:UserRoleAssignment",
        "OS::Keystone::GroupRoleAssignment": "users_and_groups:GroupRoleAssignment",
        "OS::Keystone::Region": "catalog:Region",
        "OS::Keystone::Service": "catalog:Service",
        "OS::Keystone::Endpoint": "catalog:Endpoint",
    },
    lookups={
        kind: f"lookups:{kind}"
        for kind in ("domain", "project", "user", "group", "role", "region", "service")
    },
)
