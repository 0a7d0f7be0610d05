description: A Designate v1 domain, created as a zone.
status: deprecated
successor: OS::Designate::Zone
unknown_properties: warning
properties:
  name:
    type: string
    description: The domain's name, with a final dot.
    required: true
    constraints:
    - {length: {max: 255}}
  ttl:
    type: integer
    description: Seconds for which resolvers may keep an answer.
    update: true
    constraints:
    - {range: {min: 1, max: 2147483647}}
  description:
    type: string
    description: A description of the domain.
    update: true
    constraints:
    - {length: {max: 160}}
  email:
    type: string
    description: The email address of the zone's administrator.
    required: true
    update: true
attributes:
  serial:
    type: string
    description: The zone's serial number.
    volatile: true
