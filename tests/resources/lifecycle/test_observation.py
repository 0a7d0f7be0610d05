"""An object is observed from its type and ID alone, as an import needs."""

from contextlib import closing

import pytest
import yaml

from stoker.engine.observation import observe_object
from stoker.model.errors import NotFound
from stoker.resources.compare import satisfies
from tests.resources.lifecycle.case import Case
from tests.resources.lifecycle.runner import CaseRunner

NETWORK = """
net: {type: OS::Neutron::Net, properties: {name: UNIQUE, tags: [a]}}
subnet:
  type: OS::Neutron::Subnet
  properties:
    network: {get_resource: net}
    cidr: 10.7.0.0/24
    dns_nameservers: [192.0.2.53]
    allocation_pools: [{start: 10.7.0.5, end: 10.7.0.99}]
"""
COMPUTE = """
router: {type: OS::Neutron::Router, properties: {external_gateway_info: {network: public}}}
interface:
  type: OS::Neutron::RouterInterface
  properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
route:
  type: OS::Neutron::ExtraRoute
  properties: {router_id: {get_resource: router}, destination: 10.8.0.0/24, nexthop: 10.7.0.9}
group:
  type: OS::Neutron::SecurityGroup
  properties:
    rules:
      - {protocol: tcp, port_range_min: 22, port_range_max: 22, remote_ip_prefix: 10.0.0.0/8}
      - {direction: egress, remote_mode: remote_group_id}
other: {type: OS::Neutron::SecurityGroup, properties: {description: other}}
rule:
  type: OS::Neutron::SecurityGroupRule
  properties: {security_group: {get_resource: other}, remote_group: {get_resource: group}}
port:
  type: OS::Neutron::Port
  properties:
    network: {get_resource: net}
    fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.7.0.10}]
    security_groups: [{get_resource: group}]
parent: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
child: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
trunk:
  type: OS::Neutron::Trunk
  properties:
    port: {get_resource: parent}
    sub_ports: [{port: {get_resource: child}, segmentation_type: vlan, segmentation_id: 7}]
address:
  type: OS::Neutron::FloatingIP
  properties: {floating_network: public, port_id: {get_resource: port}}
spread: {type: OS::Nova::ServerGroup, properties: {policies: [soft-anti-affinity]}}
root: {type: OS::Cinder::Volume, properties: {size: 1, image: cirros}}
data: {type: OS::Cinder::Volume, properties: {size: 1, metadata: {a: b}}}
server:
  type: OS::Nova::Server
  properties:
    name: UNIQUE
    flavor: m1.tiny
    metadata: {a: b}
    block_device_mapping_v2: [{volume_id: {get_resource: root}, boot_index: 0}]
    networks: [{port: {get_resource: port}}, {network: {get_resource: net}, fixed_ip: 10.7.0.11}]
attachment:
  type: OS::Cinder::VolumeAttachment
  properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: data}}
"""
SERVICES = """
balancer: {type: OS::Octavia::LoadBalancer, properties: {vip_subnet: {get_resource: subnet}}}
listener:
  type: OS::Octavia::Listener
  properties: {loadbalancer: {get_resource: balancer}, protocol: HTTP, protocol_port: 80}
pool:
  type: OS::Octavia::Pool
  properties: {loadbalancer: {get_resource: balancer}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}
member:
  type: OS::Octavia::PoolMember
  properties: {pool: {get_resource: pool}, address: 10.7.0.20, protocol_port: 80}
monitor:
  type: OS::Octavia::HealthMonitor
  properties: {pool: {get_resource: pool}, type: HTTP, delay: 5, timeout: 3, max_retries: 2}
policy:
  type: OS::Octavia::L7Policy
  properties:
    listener: {get_resource: listener}
    action: REDIRECT_TO_POOL
    redirect_pool: {get_resource: pool}
l7rule:
  type: OS::Octavia::L7Rule
  properties: {l7policy: {get_resource: policy}, type: PATH, compare_type: STARTS_WITH, value: /a}
zone: {type: OS::Designate::Zone, properties: {name: UNIQUE.example., email: a@example.com}}
record:
  type: OS::Designate::RecordSet
  properties: {zone: {get_resource: zone}, name: www.UNIQUE.example., type: A, records: [192.0.2.1]}
box:
  type: OS::Swift::Container
  properties: {name: UNIQUE, X-Container-Read: ".r:*", X-Container-Meta: {team: web}}
"""


@pytest.fixture(params=["sandbox", pytest.param("lab", marks=pytest.mark.lab)])
def account(request, lab_clouds):
    return (
        yaml.safe_load(lab_clouds.read_text())["clouds"]["lab"] if request.param == "lab" else None
    )


def session_of(runner, name):
    workspace = runner.world.stacks._workspace
    return workspace.session(workspace.find_in_project(runner.cloud, name), runner.cloud)


@pytest.mark.timeout(900)
@pytest.mark.parametrize("resources", [COMPUTE, SERVICES], ids=["compute", "services"])
def test_an_id_is_enough_to_observe_what_the_template_gave(account, resources):
    with closing(CaseRunner(Case("", NETWORK + resources), lab=account)) as runner:
        runner.up()
        world, written = runner.world, runner.case.resources()
        instances = list(session_of(runner, world.name).inventory)
        stranger = session_of(runner, world.name)
        for instance in instances:
            seen = world.run(observe_object(stranger, instance.kind, instance.physical_id))
            assert (
                seen.properties.keys()
                <= stranger.inventory.type_of(instance).schema.properties.keys()
            )
            for name in written[instance.path]["properties"]:
                actual, given = seen.properties.get(name), instance.properties[name]
                if name == "rules":  # The default `remote_mode` is left out.
                    given = [
                        r | {"remote_mode": None} if r["remote_ip_prefix"] else r for r in given
                    ]
                assert satisfies(actual, given), (instance.path, name, actual, given)


def test_attributes_come_with_the_properties_and_a_wrong_id_is_named():
    with closing(CaseRunner(Case("", NETWORK))) as runner:
        runner.up()
        world = runner.world
        session, id = session_of(runner, world.name), world.ids()["subnet"]
        seen = world.run(observe_object(session, "OS::Neutron::Subnet", id, ["gateway_ip"]))
        assert seen.attributes == {"gateway_ip": "10.7.0.1"}
        with pytest.raises(NotFound, match=id):
            world.run(observe_object(session, "OS::Neutron::Net", id))
