description: A region in the catalog.
properties:
  id:
    type: string
    description: The region's ID, which is also its name. By default, a generated one.
  parent_region:
    type: string
    description: The region above it.
    update: true
    lookup: region
    constraints:
    - {custom_constraint: keystone.region}
  description:
    type: string
    description: A note about it.
    update: true
  enabled:
    type: boolean
    description: Stored with the region. Keystone does not act on it.
    default: true
    update: true
