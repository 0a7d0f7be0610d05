properties:
  node:
    type: string
    required: true
    update: true
    lookup: node
    constraints:
    - {custom_constraint: ironic.node}
  address: {type: string, required: true, update: true}
  portgroup:
    type: string
    update: true
    lookup: portgroup
    constraints:
    - {custom_constraint: ironic.portgroup}
  local_link_connection: {type: map, update: true}
  pxe_enabled: {type: boolean, update: true}
  physical_network: {type: string, update: true}
  extra: {type: map, update: true}
  is_smartnic: {type: boolean, update: true}
attributes:
  address: {type: string}
  node_uuid: {type: string}
  portgroup_uuid: {type: string}
  local_link_connection: {type: map}
  pxe_enabled: {type: boolean}
  physical_network: {type: string}
  internal_info: {type: map}
  extra: {type: map}
  is_smartnic: {type: boolean}
