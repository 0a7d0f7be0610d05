description: A network port of a bare metal node.
properties:
  node:
    type: string
    description: The node that it is on.
    required: true
    update: true
    lookup: node
    constraints:
    - {custom_constraint: ironic.node}
  address: {type: string, description: Its MAC address., required: true, update: true}
  portgroup:
    type: string
    description: The port group that it is in.
    update: true
    lookup: portgroup
    constraints:
    - {custom_constraint: ironic.portgroup}
  local_link_connection: {type: map, description: The switch port that it is cabled to., update: true}
  pxe_enabled: {type: boolean, description: Whether the node may boot through it., update: true}
  physical_network: {type: string, description: The physical network that it is on., update: true}
  extra: {type: map, description: Its metadata., update: true}
  is_smartnic: {type: boolean, description: Whether it is a smart NIC., update: true}
attributes:
  address: {type: string, description: Its MAC address.}
  node_uuid: {type: string, description: The ID of its node.}
  portgroup_uuid: {type: string, description: The ID of its port group.}
  local_link_connection: {type: map, description: The switch port that it is cabled to.}
  pxe_enabled: {type: boolean, description: Whether the node may boot through it.}
  physical_network: {type: string, description: The physical network that it is on.}
  internal_info: {type: map, description: What Ironic notes about it.}
  extra: {type: map, description: Its metadata.}
  is_smartnic: {type: boolean, description: Whether it is a smart NIC.}
