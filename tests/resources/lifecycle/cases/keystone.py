"""Keystone's directory and catalog."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange

DIRECTORY = Case(
    "directory",
    user="lab-admin",
    minimal="""
        domain: {type: OS::Keystone::Domain}
        project: {type: OS::Keystone::Project}
        role: {type: OS::Keystone::Role}
        group: {type: OS::Keystone::Group}
        user: {type: OS::Keystone::User}
        for_user:
          type: OS::Keystone::UserRoleAssignment
          properties: {user: {get_resource: user}}
        for_group:
          type: OS::Keystone::GroupRoleAssignment
          properties: {group: {get_resource: group}}
    """,
    full="""
        domain: {name: UNIQUE, description: ours}
        project: {name: UNIQUE, domain: {get_resource: domain}, description: ours, tags: [a]}
        child:
          type: OS::Keystone::Project
          properties: {domain: {get_resource: domain}, parent: {get_resource: project}}
        role: {name: UNIQUE}
        group:
          name: UNIQUE
          domain: {get_resource: domain}
          roles: [{role: {get_resource: role}, domain: {get_resource: domain}}]
        user:
          name: UNIQUE
          domain: {get_resource: domain}
          email: a@example.org
          password: open sesame
          default_project: {get_resource: project}
          groups: [{get_resource: group}]
          roles: [{role: {get_resource: role}, project: {get_resource: project}}]
        for_user: {roles: [{role: reader, project: {get_resource: child}}]}
        for_group: {roles: [{role: reader, project: {get_resource: project}}]}
    """,
    expect={
        "project.name": "UNIQUE",
        "project.show.tags": ["a"],
        "child.parent_id": bool,
        "user.default_project_id": bool,
        "user.show.email": "a@example.org",
    },
    changes=[
        Change(
            "in place",
            """
            domain: {name: null, description: null}
            project: {name: UNIQUE-2, tags: null}
            role: {name: null}
            group: {roles: null, description: new}
            user: {email: null, password: null, default_project: null, groups: null, enabled: false}
            for_user: {roles: [{role: member, project: {get_resource: child}}]}
            """,
            expect={
                "project.show.tags": [],
                "user.enabled": False,
                "user.default_project_id": None,
            },
        ),
        Change(
            "renamed resources keep their names and grants",
            """
            for_user: null
            for_user_too:
              type: OS::Keystone::UserRoleAssignment
              properties:
                user: {get_resource: user}
                roles: [{role: reader, project: {get_resource: child}}]
            role: {domain: {get_resource: domain}}
            """,
            replaces="role",
        ),
    ],
    outside_changes=[
        OutsideChange("user", "identity", "DELETE", "/groups/<group>/users/<user>"),
        OutsideChange(
            "group", "identity", "DELETE", "/domains/<domain>/groups/<group>/roles/<role>"
        ),
        OutsideChange(
            "project", "identity", "PATCH", "/projects/<project>", {"project": {"tags": []}}
        ),
    ],
)

CATALOG = Case(
    "catalog",
    user="lab-admin",
    minimal="""
        region: {type: OS::Keystone::Region}
        service: {type: OS::Keystone::Service, properties: {type: UNIQUE, enabled: false}}
        endpoint:
          type: OS::Keystone::Endpoint
          properties: {service: {get_resource: service}, interface: public, url: "http://a.invalid"}
    """,
    full="""
        region: {id: UNIQUE, description: ours}
        below: {type: OS::Keystone::Region, properties: {parent_region: {get_resource: region}}}
        service: {name: UNIQUE, description: ours}
        endpoint: {name: UNIQUE, region: {get_resource: below}, enabled: false}
    """,
    expect={
        "below.show.parent_region_id": "UNIQUE",
        "service.show.description": "ours",
        "endpoint.show.name": "UNIQUE",
    },
    changes=[
        Change(
            "in place",
            """
            below: {parent_region: null}
            service: {description: null}
            endpoint: {url: "http://b.invalid", interface: internal, region: {get_resource: region}}
            """,
            expect={"endpoint.show.region_id": "UNIQUE", "below.show.parent_region_id": None},
        )
    ],
    outside_changes=[
        OutsideChange(
            "endpoint",
            "identity",
            "PATCH",
            "/endpoints/<endpoint>",
            {"endpoint": {"url": "http://c.invalid"}},
        )
    ],
)

CASES = [DIRECTORY, CATALOG]
