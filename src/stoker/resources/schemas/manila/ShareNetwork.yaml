description: The network that shares are served on.
properties:
  name: {type: string, description: The share network's name., update: true}
  neutron_network:
    type: string
    description: The network.
    update: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  neutron_subnet:
    type: string
    description: The subnet.
    update: true
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  nova_network:
    type: string
    description: Refused, as Nova has no networks any more.
    update: true
    deprecated: true
  description: {type: string, description: A description of the share network., update: true}
  security_services:
    type: list
    description: The share network's security services.
    default: []
    update: true
    items: {type: string, lookup: security_service}
attributes:
  segmentation_id: {type: string, description: The network's segmentation ID.}
  cidr: {type: string, description: The subnet's range.}
  ip_version: {type: string, description: The subnet's IP version.}
  network_type: {type: string, description: The network's type.}
