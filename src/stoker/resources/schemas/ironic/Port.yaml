description: A network port of a bare metal node.
properties:
  node:
    type: string
    description: The node that the port is on.
    required: true
    update: true
    lookup: node
    constraints:
    - {custom_constraint: ironic.node}
  address: {type: string, description: The port's MAC address., required: true, update: true}
  portgroup:
    type: string
    description: The port group that the port is in.
    update: true
    lookup: portgroup
    constraints:
    - {custom_constraint: ironic.portgroup}
  local_link_connection: {type: map, description: The switch port that the port is cabled to., update: true}
  pxe_enabled: {type: boolean, description: Whether the node may boot through the port., update: true}
  physical_network: {type: string, description: The physical network that the port is on., update: true}
  extra: {type: map, description: The port's metadata., update: true}
  is_smartnic: {type: boolean, description: Whether the port is a smart NIC., update: true}
attributes:
  address: {type: string, description: The port's MAC address.}
  node_uuid: {type: string, description: The ID of the port's node.}
  portgroup_uuid: {type: string, description: The ID of the port group.}
  local_link_connection: {type: map, description: The switch port that the port is cabled to.}
  pxe_enabled: {type: boolean, description: Whether the node may boot through the port.}
  physical_network: {type: string, description: The physical network that the port is on.}
  internal_info: {type: map, description: Ironic's internal information about the port.}
  extra: {type: map, description: The port's metadata.}
  is_smartnic: {type: boolean, description: Whether the port is a smart NIC.}
