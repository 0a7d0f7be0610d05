description: A URL of a service in the catalog.
properties:
  name:
    type: string
    description: Its name. By default, a generated one.
    update: true
  region:
    type: string
    description: The region that it serves.
    update: true
    lookup: region
    constraints:
    - {custom_constraint: keystone.region}
  service:
    type: string
    description: The service that it belongs to.
    required: true
    update: true
    lookup: service
    constraints:
    - {custom_constraint: keystone.service}
  interface:
    type: string
    description: Whom it is meant for.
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
    description: False keeps it from being used.
    default: true
    update: true
