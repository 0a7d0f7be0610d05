"""Servers (Nova and AWS types), and Nova's other types."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange

NETWORK = """
        net: {type: OS::Neutron::Net, properties: {name: UNIQUE}}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
        group: {type: OS::Neutron::SecurityGroup}
"""


def outside_change(noticed, method, path, body=None):
    return OutsideChange(noticed, "compute", method, path, body)


def addresses(*wanted):
    return lambda networks: [list(wanted)] * 2 == list(networks.values())


SERVER = Case(
    "server",
    minimal=NETWORK
    + """
        key: {type: OS::Nova::KeyPair, properties: {name: UNIQUE, save_private_key: true}}
        spread: {type: OS::Nova::ServerGroup}
        server:
          type: OS::Nova::Server
          properties: {image: cirros, flavor: m1.micro, networks: [{network: {get_resource: net}}]}
    """,
    full="""
        spread: {name: UNIQUE, rules: {max_server_per_host: 2}}
        server:
          name: UNIQUE (web)
          key_name: {get_resource: key}
          availability_zone: nova
          security_groups: [{get_resource: group}]
          networks:
          - subnet: {get_resource: subnet}
            fixed_ip: 10.1.0.250
            port_extra_properties: {allowed_address_pairs: [{ip_address: 10.1.0.99}]}
          block_device_mapping_v2:
          - {image: cirros, volume_size: 1, boot_index: -1, delete_on_termination: true}
          scheduler_hints: {group: {get_resource: spread}}
          metadata: {role: web, ports: [80, 443]}
          tags: [a, b]
          user_data_format: RAW
          user_data: "#cloud-config"
          config_drive: true
          diskConfig: AUTO
          admin_pass: first-password
    """,
    expect={
        "server.name": "UNIQUE (web)",
        "server.networks": addresses("10.1.0.250"),
        "server.first_address": "10.1.0.250",
        "server.tags": ["a", "b"],
        "server.show.metadata": {"role": "web", "ports": "[80, 443]"},
        "server.show.key_name": "UNIQUE",
        "server.show.OS-DCF:diskConfig": "AUTO",
        "spread.show.members": lambda members: len(members) == 1,
        "key.private_key": lambda key: key.startswith("-----BEGIN RSA PRIVATE KEY"),
        "key.public_key": lambda key: key.startswith("ssh-rsa "),
    },
    changes=[
        Change(
            "in place",
            """
            server:
              name: null
              flavor: m1.tiny
              image: U12-i386-cfntools
              user_data: "#!/bin/sh"
              user_data_update_policy: REBUILD
              metadata: {role: db}
              tags: null
              security_groups: null
              networks: [{network: {get_resource: net}, fixed_ip: 10.1.0.251}]
            """,
            expect={
                "server.show.flavor.id": "1",
                "server.show.metadata": {"role": "db"},
                "server.tags": [],
                "server.networks": addresses("10.1.0.251"),
            },
        ),
        Change(
            "groups, pairs and password",
            """
            server:
              admin_pass: second-password
              security_groups: null
              networks: [{subnet: {get_resource: subnet}}]
            """,
            expect={"server.show.security_groups": [{"name": "default"}]},
            keeps=["server.networks"],
            on_lab=False,
        ),
        Change(
            "user data ignored",
            "server: {user_data: other, user_data_update_policy: IGNORE}",
            keeps=["server.show.updated"],
            on_lab=False,
        ),
        *(
            Change(name, f"server: {patch}", "server", keeps=["server.networks"], on_lab=False)
            for name, patch in {
                "user data": "{user_data: other}",
                "flavor by replacement": "{flavor: m1.tiny, flavor_update_policy: REPLACE}",
                "image by replacement": "{image: U12-i386-cfntools, image_update_policy: REPLACE}",
            }.items()
        ),
        Change("key of the same name", "key: {type: x509}", on_lab=False),
        Change("subnet", "subnet: {cidr: 10.1.0.0/23}", "subnet", on_lab=False),
    ],
    outside_changes=[
        outside_change("server", "PUT", "/servers/<server>", {"server": {"name": "other"}}),
        outside_change("server", "POST", "/servers/<server>/metadata", {"metadata": {"role": "x"}}),
    ],
)

INSTANCE = Case(
    "EC2 instance",
    minimal=NETWORK
    + """
        port: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
        volume: {type: AWS::EC2::Volume, properties: {AvailabilityZone: nova, Size: 1}}
        server:
          type: AWS::EC2::Instance
          properties: {ImageId: cirros, InstanceType: m1.micro, SubnetId: {get_resource: subnet}}
    """,
    full="""
        server:
          SubnetId: null
          NetworkInterfaces: [{NetworkInterfaceId: {get_resource: port}, DeviceIndex: 0}]
          SecurityGroups: [{get_resource: group}]
          KeyName: default
          AvailabilityZone: nova
          Tags: [{Key: role, Value: web}]
          UserData: "#!/bin/sh"
          Volumes: [{Device: /dev/vdb, VolumeId: {get_resource: volume}}]
    """,
    expect={
        "server.AvailabilityZone": "nova",
        "server.PublicIp": lambda address: address.startswith("10.1.0."),
        "server.show.metadata": {"role": "web"},
        "server.show.security_groups": lambda groups: (
            len(groups) == 1 and groups[0]["name"] != "default"
        ),
        "volume.show.status": "in-use",
    },
    changes=[
        Change(
            "in place",
            """
            server:
              InstanceType: m1.tiny
              NetworkInterfaces: null
              SubnetId: {get_resource: subnet}
              PrivateIpAddress: 10.1.0.250
              Tags: null
              Volumes: null
            """,
            expect={"server.PrivateIp": "10.1.0.250", "volume.show.status": "available"},
            on_lab=False,
        ),
        Change(
            "user data",
            "server: {UserData: other}",
            "server",
            keeps=["server.PrivateIp"],
            on_lab=False,
        ),
        Change("group removed", "{group: null, server: {SecurityGroups: null}}", on_lab=False),
    ],
    outside_changes=[
        OutsideChange(
            "server", "network", "PUT", "/ports/<port>", {"port": {"security_groups": []}}
        )
    ],
)

ADMINISTRATION = Case(
    "flavor, aggregate and quota",
    user="lab-admin",
    minimal="""
        project: {type: OS::Keystone::Project}
        flavor: {type: OS::Nova::Flavor, properties: {ram: 64, vcpus: 1}}
        aggregate: {type: OS::Nova::HostAggregate, properties: {name: UNIQUE}}
        quota: {type: OS::Nova::Quota, properties: {project: {get_resource: project}, cores: 3}}
    """,
    full="""
        flavor:
          name: UNIQUE
          disk: 1
          swap: 8
          ephemeral: 1
          is_public: false
          tenants: [{get_resource: project}]
          extra_specs: {"hw:cpu_cores": 1, colour: red}
        aggregate: {hosts: [lab], metadata: {ssd: "true"}}
        quota: {instances: 2, ram: -1, injected_files: 1}
    """,
    expect={
        "flavor.is_public": False,
        "flavor.extra_specs": {"hw:cpu_cores": "1", "colour": "red"},
        "aggregate.show.hosts": ["lab"],
        "quota.show.instances": 2,
    },
    changes=[
        Change(
            "in place",
            """
            flavor: {tenants: null, extra_specs: {colour: blue}}
            aggregate: {name: UNIQUE-2, hosts: null, metadata: {gpu: "1"}}
            quota: {instances: null}
            """,
            expect={
                "flavor.extra_specs": {"colour": "blue"},
                "aggregate.show.metadata": {"gpu": "1"},
                "quota.show.instances": 10,
            },
        ),
        Change(
            "zone",
            "aggregate: {availability_zone: east}",
            expect={"aggregate.show.availability_zone": "east"},
            on_lab=False,
        ),
        Change("flavor of the same name", "flavor: {ram: 128}", "flavor"),
    ],
    outside_changes=[
        outside_change(
            "flavor", "POST", "/flavors/<flavor>/os-extra_specs", {"extra_specs": {"a": "b"}}
        ),
        outside_change(
            "aggregate",
            "POST",
            "/os-aggregates/<aggregate>/action",
            {"remove_host": {"host": "lab"}},
        ),
        outside_change("quota", "PUT", "/os-quota-sets/<project>", {"quota_set": {"cores": 4}}),
    ],
)

CASES = [SERVER, INSTANCE, ADMINISTRATION]
