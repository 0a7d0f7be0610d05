properties:
  name: {type: string, update: true}
  network_id:
    type: string
    deprecated: true
    renamed_to: network
    constraints:
    - {custom_constraint: neutron.network}
  network:
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  device_id: {type: string, default: '', update: true}
  device_owner: {type: string, default: '', update: true}
  fixed_ips:
    type: list
    update: true
    items:
      type: map
      keys:
        subnet_id:
          type: string
          deprecated: true
          renamed_to: subnet
          constraints:
          - {custom_constraint: neutron.subnet}
        subnet:
          type: string
          lookup: subnet
          constraints:
          - {custom_constraint: neutron.subnet}
        ip_address:
          type: string
          constraints:
          - {custom_constraint: ip_addr}
  security_groups: {type: list, update: true}
  replacement_policy:
    type: string
    default: AUTO
    update: true
    deprecated: true
    constraints:
    - allowed_values: [REPLACE_ALWAYS, AUTO]
  dns_name:
    type: string
    update: true
    constraints:
    - {custom_constraint: dns_name}
  tags:
    type: list
    update: true
    items: {type: string}
  value_specs:
    type: map
    default: {}
    update: true
  admin_state_up: {type: boolean, default: true, update: true}
  mac_address:
    type: string
    constraints:
    - {custom_constraint: mac_addr}
  allowed_address_pairs:
    type: list
    update: true
    items:
      type: map
      keys:
        mac_address:
          type: string
          constraints:
          - {custom_constraint: mac_addr}
        ip_address:
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_or_cidr}
  binding:vnic_type:
    type: string
    default: normal
    update: true
    constraints:
    - allowed_values: [normal, direct, macvtap, direct-physical, baremetal, virtio-forwarder, smart-nic]
  port_security_enabled: {type: boolean, update: true}
  qos_policy:
    type: string
    update: true
    constraints:
    - {custom_constraint: neutron.qos_policy}
  propagate_uplink_status: {type: boolean, update: true}
  no_fixed_ips: {type: boolean, default: false, update: true}
attributes:
  admin_state_up: {type: string}
  device_id: {type: string}
  device_owner: {type: string}
  fixed_ips: {type: list}
  mac_address: {type: string}
  name: {type: string}
  network_id: {type: string}
  security_groups: {type: list}
  status: {type: string}
  tenant_id: {type: string}
  allowed_address_pairs: {type: list}
  subnets: {type: list}
  port_security_enabled: {type: boolean}
  qos_policy_id: {type: string}
  dns_assignment: {type: map}
  network: {type: map}
  propagate_uplink_status: {type: boolean}
