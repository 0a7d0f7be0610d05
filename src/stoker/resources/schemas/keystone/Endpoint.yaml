description: A URL of a service in the catalog.
properties:
  name:
    type: string
    description: The endpoint's name. By default, a name is generated.
    update: true
  region:
    type: string
    description: The region that the endpoint serves.
    update: true
    lookup: region
    constraints:
    - {custom_constraint: keystone.region}
  service:
    type: string
    description: The service that the endpoint belongs to.
    required: true
    update: true
    lookup: service
    constraints:
    - {custom_constraint: keystone.service}
  interface:
    type: string
    description: "The interface: public, internal or admin."
    required: true
    update: true
    constraints:
    - {allowed_values: [public, internal, admin]}
  url:
    type: string
    description: The URL.
    required: true
    update: true
  enabled:
    type: boolean
    description: False disables the endpoint.
    default: true
    update: true
