description: A DNS zone. Deleting it deletes all of its records.
properties:
  name:
    type: string
    description: The zone's name, with a final dot.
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
    description: A description of the zone.
    update: true
    constraints:
    - {length: {max: 160}}
  email:
    type: string
    description: The email address of the zone's administrator.
    update: true
  type:
    type: string
    description: SECONDARY copies the zone from other name servers.
    default: PRIMARY
    constraints:
    - {allowed_values: [PRIMARY, SECONDARY]}
  masters:
    type: list
    description: The name servers that a secondary zone is copied from.
    update: true
  primaries:
    type: list
    description: Another spelling of masters.
    update: true
    renamed_to: masters
  attributes:
    type: map
    description: Hints by which Designate chooses a pool of name servers.
attributes:
  serial:
    type: string
    description: The zone's serial number.
    volatile: true
