properties:
  name: {type: string, update: true}
  prefixes:
    type: list
    required: true
    update: true
    constraints:
    - length: {min: 1}
    items:
      type: string
      constraints:
      - {custom_constraint: net_cidr}
  address_scope:
    type: string
    update: true
    constraints:
    - {custom_constraint: neutron.address_scope}
  default_quota:
    type: integer
    update: true
    constraints:
    - range: {min: 0}
  default_prefixlen:
    type: integer
    update: true
    constraints:
    - range: {min: 0}
  min_prefixlen:
    type: integer
    update: true
    constraints:
    - range: {min: 0}
  max_prefixlen:
    type: integer
    update: true
    constraints:
    - range: {min: 0}
  is_default: {type: boolean, default: false, update: true}
  tenant_id: {type: string}
  shared: {type: boolean, default: false}
  tags:
    type: list
    update: true
    items: {type: string}
