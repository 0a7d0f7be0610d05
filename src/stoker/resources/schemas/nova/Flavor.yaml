properties:
  tenants:
    type: list
    default: []
    update: true
    items:
      type: string
      lookup: project
      constraints:
      - {custom_constraint: keystone.project}
  flavorid: {type: string}
  name: {type: string}
  ram: {type: integer, required: true}
  vcpus: {type: integer, required: true}
  disk: {type: integer, default: 0}
  swap: {type: integer, default: 0}
  ephemeral: {type: integer, default: 0}
  rxtx_factor: {type: number, default: 1.0}
  extra_specs: {type: map, update: true}
  is_public: {type: boolean, default: true}
attributes:
  is_public: {type: boolean}
  extra_specs: {type: map}
