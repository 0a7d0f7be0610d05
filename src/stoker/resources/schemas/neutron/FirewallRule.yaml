description: One rule for a firewall policy.
properties:
  name: {description: "The rule's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the rule., type: string, update: true}
  shared: {description: Whether every project can use the rule., type: boolean, default: false, update: true}
  protocol:
    description: The IP protocol.
    type: string
    default: any
    update: true
    constraints:
    - {allowed_values: [tcp, udp, icmp, any]}
  ip_version:
    description: The IP version.
    type: string
    default: '4'
    update: true
    constraints:
    - {allowed_values: ['4', '6']}
  source_ip_address:
    description: The range that the traffic comes from.
    type: string
    restricts: true
    update: true
    constraints:
    - {custom_constraint: net_cidr}
  destination_ip_address:
    description: The range that the traffic goes to.
    type: string
    restricts: true
    update: true
    constraints:
    - {custom_constraint: net_cidr}
  source_port: {description: The port or range of ports that the traffic comes from., type: string, update: true}
  destination_port: {description: The port or range of ports that the traffic goes to., type: string,
    update: true}
  action:
    description: What is done with the traffic.
    type: string
    default: deny
    update: true
    constraints:
    - {allowed_values: [allow, deny]}
  enabled: {description: Whether the rule is in force., type: boolean, default: true, update: true}
attributes:
  name: {description: The rule's name., type: string}
  description: {description: The rule's description., type: string}
  firewall_policy_id:
    description: The ID of the rule's policy.
    type: string
    volatile: true
    linked_by: ["OS::Neutron::FirewallPolicy.firewall_rules"]
  shared: {description: Whether every project can use the rule., type: string}
  protocol: {description: The IP protocol., type: string}
  ip_version: {description: The IP version., type: string}
  source_ip_address: {description: The range that the traffic comes from., type: string}
  destination_ip_address: {description: The range that the traffic goes to., type: string}
  source_port: {description: The port or range of ports that the traffic comes from., type: string}
  destination_port: {description: The port or range of ports that the traffic goes to., type: string}
  action: {description: What is done with the traffic., type: string}
  enabled: {description: Whether the rule is in force., type: string}
  position: {description: "The rule's position in its policy, counted from 1.", type: string, volatile: true}
  tenant_id: {description: The project that owns the rule., type: string}
