description: A Designate v1 record, kept in the record set of its name and type.
status: deprecated
successor: OS::Designate::RecordSet
unknown_properties: warning
properties:
  domain:
    type: string
    description: The domain or zone that the record is in.
    required: true
    lookup: zone
    constraints:
    - {custom_constraint: designate.zone}
  name:
    type: string
    description: The DNS name. A name without a final dot is relative to the domain.
    required: true
    constraints:
    - {length: {max: 255}}
  type:
    type: string
    description: The type of the record.
    required: true
    constraints:
    - {allowed_values: [A, AAAA, CNAME, MX, SRV, TXT, SPF, NS, PTR, SSHFP, SOA]}
  data:
    type: string
    description: The record's value.
    required: true
  priority:
    type: integer
    description: The priority of an MX or SRV record.
    constraints:
    - {range: {min: 0, max: 65535}}
  ttl:
    type: integer
    description: Seconds for which resolvers may keep an answer.
    update: true
    constraints:
    - {range: {min: 1, max: 2147483647}}
  description:
    type: string
    description: A description of the record.
    update: true
    constraints:
    - {length: {max: 160}}
