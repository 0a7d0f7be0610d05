description: Address ranges that subnets are allocated from.
properties:
  name: {description: "The pool's name. By default, a name is generated.", type: string, update: true}
  prefixes:
    description: The ranges. They can grow in place, but not shrink.
    type: list
    required: true
    update: true
    constraints:
    - {length: {min: 1}}
    items:
      type: string
      constraints:
      - {custom_constraint: net_cidr}
  address_scope:
    description: The address scope that the pool is in.
    type: string
    update: true
    constraints:
    - {custom_constraint: neutron.address_scope}
    lookup: address_scope
  default_quota:
    description: 'The most that one project may take: addresses for IPv4, /64 subnets for IPv6.'
    type: integer
    update: true
    constraints:
    - {range: {min: 0}}
  default_prefixlen:
    description: The prefix length of a subnet that asks for none.
    type: integer
    update: true
    constraints:
    - {range: {min: 0}}
  min_prefixlen:
    description: The shortest prefix length.
    type: integer
    update: true
    constraints:
    - {range: {min: 0}}
  max_prefixlen:
    description: The longest prefix length.
    type: integer
    update: true
    constraints:
    - {range: {min: 0}}
  is_default: {description: Whether the pool is the cloud's default pool., type: boolean, default: false, update: true}
  tenant_id: {description: The project that owns the pool. Only an admin can name another project., type: string}
  shared: {description: Whether every project can use the pool., type: boolean, default: false}
  tags:
    description: The pool's tags.
    type: list
    update: true
    items: {type: string}
