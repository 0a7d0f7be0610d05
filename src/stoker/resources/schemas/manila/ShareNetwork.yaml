properties:
  name: {type: string, update: true}
  neutron_network:
    type: string
    update: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  neutron_subnet:
    type: string
    update: true
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  nova_network: {type: string, update: true, deprecated: true}
  description: {type: string, update: true}
  security_services:
    type: list
    default: []
    update: true
    items: {type: string}
attributes:
  segmentation_id: {type: string}
  cidr: {type: string}
  ip_version: {type: string}
  network_type: {type: string}
