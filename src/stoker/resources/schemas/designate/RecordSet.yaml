description: All the DNS records of one name and type.
properties:
  name:
    type: string
    description: The DNS name. A name without a final dot is relative to the zone. By default, a name is generated.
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
    description: A description of the record set.
    update: true
    constraints:
    - {length: {max: 160}}
  type:
    type: string
    description: The type of the records.
    required: true
    constraints:
    - {allowed_values: [A, AAAA, CNAME, MX, SRV, TXT, SPF, NS, PTR, SSHFP, SOA, CAA, CERT, NAPTR]}
  records:
    type: list
    description: The records' values.
    required: true
    update: true
  zone:
    type: string
    description: The zone that the record set is in.
    required: true
    lookup: zone
    constraints:
    - {custom_constraint: designate.zone}
