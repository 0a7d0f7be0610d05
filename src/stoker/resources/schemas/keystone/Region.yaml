description: A region in the catalog.
properties:
  id:
    type: string
    description: The region's ID, which is also its name. By default, an ID is generated.
  parent_region:
    type: string
    description: The parent region.
    update: true
    lookup: region
    constraints:
    - {custom_constraint: keystone.region}
  description:
    type: string
    description: A description of the region.
    update: true
  enabled:
    type: boolean
    description: Stored with the region, but Keystone ignores the value.
    default: true
    update: true
