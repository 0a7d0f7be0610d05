"""Magnum, Manila, Blazar and Ironic, and also Trove and Zun, which the lab lacks."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange

_NETWORK = """
        net: {type: OS::Neutron::Net, properties: {name: UNIQUE}}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.9.0.0/24}
"""

CLUSTERS = Case(
    "clusters",
    optional=True,
    prepare=lambda sandbox: sandbox.assume("image", "kubernetes"),
    minimal="""
        template:
          type: OS::Magnum::ClusterTemplate
          properties:
            {image: kubernetes, external_network: public, coe: kubernetes,
             flavor: m1.tiny, master_flavor: m1.tiny}
        cluster:
          type: OS::Magnum::Cluster
          properties: {cluster_template: {get_resource: template}}
        model:
          type: OS::Magnum::BayModel
          properties:
            {image: kubernetes, external_network: public, coe: kubernetes,
             flavor: m1.tiny, master_flavor: m1.tiny}
        bay: {type: OS::Magnum::Bay, properties: {baymodel: {get_resource: model}}}
    """,
    full="""
        template: {name: UNIQUE, flavor: m1.small, volume_driver: cinder, labels: {a: b}}
        cluster: {name: UNIQUE, node_count: 2, create_timeout: 30}
        model: {docker_volume_size: 5}
        bay: {node_count: 3, bay_create_timeout: 10}
    """,
    expect={
        "cluster.status": lambda status: status.endswith("_COMPLETE"),
        "cluster.master_addresses": lambda addresses: len(addresses) == 1,
        "bay.node_addresses": lambda addresses: len(addresses) == 3,
    },
    changes=[
        Change(
            "more nodes",
            "cluster: {node_count: 4, create_timeout: 5}",
            expect={"cluster.node_addresses": lambda addresses: len(addresses) == 4},
        ),
        Change("labels, with names kept", "template: {labels: {}}", replaces="template cluster"),
    ],
)

DATABASES = Case(
    "databases",
    on_lab=False,
    minimal=_NETWORK
    + """
        db:
          type: OS::Trove::Instance
          properties: {flavor: m1.small, size: 1, networks: [{network: {get_resource: net}}]}
        cluster:
          type: OS::Trove::Cluster
          properties:
            datastore_type: mariadb
            datastore_version: "11"
            instances: [{flavor: m1.small, volume_size: 1}, {flavor: m1.small, volume_size: 1}]
        rds:
          type: AWS::RDS::DBInstance
          properties:
            AllocatedStorage: "5"
            DBInstanceClass: db.m1.small
            DBName: shop
            Engine: MySQL
            MasterUsername: clerk
            MasterUserPassword: sesame
    """,
    full="""
        db:
          name: UNIQUE
          size: 2
          databases: [{name: shop}, {name: blog}]
          users:
          - {name: ann, password: first, databases: [shop, blog]}
          - {name: bob, password: second, host: 10.9.0.7, databases: [blog]}
        copy:
          type: OS::Trove::Instance
          properties: {flavor: m1.small, size: 2, replica_of: {get_resource: db}}
    """,
    expect={
        "db.hostname": lambda address: address.startswith("203."),
        "db.href": lambda url: "/instances/" in url,
        "db.show.name": "UNIQUE",
        "cluster.instances": lambda ids: len(ids) == 2,
        "cluster.ip": lambda addresses: len(addresses) == 2,
    },
    changes=[
        Change(
            "sizes",
            "{db: {flavor: m1.tiny, size: 3}, rds: {AllocatedStorage: '6'}}",
            expect={"db.show.volume.size": 3, "rds.show.volume.size": 6},
        ),
        Change(
            "contents",
            """
            db:
              databases: [{name: shop}, {name: wiki}]
              users: [{name: ann, password: third, databases: [wiki]}]
            rds: {MasterUserPassword: other, DBName: store}
            """,
        ),
    ],
    outside_changes=[OutsideChange("db", "database", "DELETE", "/instances/<db>/users/ann@%25")],
)

CONTAINERS = Case(
    "containers",
    on_lab=False,
    minimal=_NETWORK
    + """
        port: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
        app:
          type: OS::Zun::Container
          properties: {image: nginx, networks: [{network: {get_resource: net}}]}
    """,
    full="""
        app:
          name: UNIQUE
          command: sh -c 'sleep 1'
          memory: 512
          restart_policy: on-failure:3
          mounts: [{volume_size: 1, mount_path: /data}]
          networks: [{network: {get_resource: net}, fixed_ip: 10.9.0.200}]
    """,
    expect={
        "app.show.command": ["sh", "-c", "sleep 1"],
        "app.addresses": lambda held: [e[0]["addr"] for e in held.values()] == ["10.9.0.200"] * 2,
    },
    changes=[
        Change("a name and memory", "app: {name: other, memory: 64}", expect={"app.name": "other"}),
        Change("networks", "app: {networks: [{port: {get_resource: port}}, {network: private}]}"),
        Change("an image", "app: {image: httpd}", replaces="app"),
    ],
    outside_changes=[
        OutsideChange("app", "application-container", "PATCH", "/containers/<app>", {"memory": 8})
    ],
)

SHARES = Case(
    "shares",
    optional=True,
    user="lab-admin",
    minimal=_NETWORK
    + """
        kind:
          type: OS::Manila::ShareType
          properties: {name: UNIQUE, driver_handles_share_servers: true}
        ldap: {type: OS::Manila::SecurityService, properties: {type: ldap}}
        place:
          type: OS::Manila::ShareNetwork
          properties: {neutron_subnet: {get_resource: subnet}}
        spare: {type: OS::Manila::ShareNetwork}
        share:
          type: OS::Manila::Share
          properties:
            share_protocol: NFS
            size: 1
            share_type: {get_resource: kind}
            share_network: {get_resource: place}
    """,
    full="""
        kind: {extra_specs: {"vendor:thin": true}}
        ldap: {name: UNIQUE, server: ldap.example.org, user: reader, password: sesame}
        place: {name: UNIQUE, security_services: [{get_resource: ldap}]}
        spare: {security_services: [{get_resource: ldap}]}
        share:
          name: UNIQUE
          description: files
          metadata: {tier: 1}
          access_rules:
          - {access_type: ip, access_to: 10.9.0.0/24}
          - {access_type: ip, access_to: 10.8.0.1, access_level: ro}
    """,
    expect={
        "share.status": "available",
        "share.show.description": "files",
        "share.export_locations.0": lambda path: ":/" in path,
        "place.cidr": "10.9.0.0/24",
        "ldap.show": lambda shown: "sesame" not in str(shown),
    },
    changes=[
        Change(
            "in place",
            """
            kind: {extra_specs: {"vendor:fast": true}}
            spare: {security_services: []}
            share:
              metadata: {}
              access_rules: [{access_type: ip, access_to: 10.8.0.1}]
            """,
            expect={"kind.show.extra_specs": lambda specs: "vendor:thin" not in specs},
        ),
        Change("a size", "share: {size: 2}", replaces="share"),
    ],
    outside_changes=[
        OutsideChange(
            "share",
            "shared-file-system",
            "POST",
            "/shares/<share>/action",
            {"allow_access": {"access_type": "ip", "access_to": "0.0.0.0/0"}},
            microversion="2.45",
        )
    ],
)

HARDWARE = Case(
    "hardware",
    optional=True,
    user="lab-admin",
    prepare=lambda sandbox: (sandbox.assume("node", "rack1"), sandbox.assume("portgroup", "bond")),
    minimal="""
        host: {type: OS::Blazar::Host, properties: {name: UNIQUE-1}}
        lease:
          type: OS::Blazar::Lease
          properties:
            name: UNIQUE
            start_date: 2099-01-01 10:00
            end_date: 2099-01-02 10:00
            reservations:
            - {resource_type: "physical:host", min: 1, max: 2}
            - {resource_type: "virtual:instance", amount: 1, vcpus: 1, memory_mb: 64, disk_gb: 1}
        nic: {type: OS::Ironic::Port, properties: {node: rack1, address: "52:54:00:AA:00:01"}}
    """,
    full="""
        host: {name: UNIQUE-2, extra_capability: {gpu: a100}}
        nic: {portgroup: bond, pxe_enabled: false, physical_network: fabric, extra: {a: b}}
    """,
    expect={
        "host.extra_capability": {"gpu": "a100"},
        "host.cpu_info.arch": "x86_64",
        "lease.status": "PENDING",
        "lease.reservations.1.id": bool,
        "nic.address": "52:54:00:aa:00:01",
    },
    changes=[
        Change("a later end", "lease: {end_date: 2099-02-01 10:00}", replaces="lease"),
        Change(
            "out of its group",
            """
            nic:
              {address: "52:54:00:aa:00:02", portgroup: null, pxe_enabled: null,
               physical_network: null}
            """,
            expect={"nic.show.portgroup_uuid": lambda id: not id, "nic.pxe_enabled": True},
        ),
    ],
    outside_changes=[
        OutsideChange(
            "nic", "baremetal", "PATCH", "/ports/<nic>", [{"op": "remove", "path": "/extra"}]
        )
    ],
)

CASES = [CLUSTERS, DATABASES, CONTAINERS, SHARES, HARDWARE]
