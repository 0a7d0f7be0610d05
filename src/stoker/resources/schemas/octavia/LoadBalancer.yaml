description: A load balancer, with a virtual IP address on a subnet.
properties:
  description:
    type: string
    description: A description of the load balancer.
    default: ''
    update: true
  name:
    type: string
    description: The load balancer's name. By default, a name is generated.
    update: true
  provider:
    type: string
    description: The Octavia provider that runs the load balancer. By default, the cloud's.
  vip_address:
    type: string
    description: The virtual IP address. By default, a free one.
    constraints:
    - {custom_constraint: ip_addr}
  vip_subnet:
    type: string
    description: The subnet that the address is on.
    required: true
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  admin_state_up:
    type: boolean
    description: False takes the load balancer out of service.
    default: true
    update: true
  tenant_id:
    type: string
    description: The project that owns the load balancer. Only an admin can name another project.
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  flavor:
    type: string
    description: The load balancer flavor.
    lookup: lb_flavor
    constraints:
    - {custom_constraint: octavia.flavor}
  availability_zone:
    type: string
    description: The load balancer availability zone.
    lookup: lb_zone
    constraints:
    - {custom_constraint: octavia.availabilityzone}
attributes:
  vip_address:
    type: string
    description: The virtual IP address.
  vip_port_id:
    type: string
    description: The port that holds the address, for a floating IP to point at.
  vip_subnet_id:
    type: string
    description: The subnet that the address is on.
  pools:
    type: list
    description: The load balancer's pools.
    volatile: true
    linked_by: ["OS::Octavia::Pool.loadbalancer"]
  flavor_id:
    type: string
    description: The ID of the load balancer's flavor.
