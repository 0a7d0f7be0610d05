description: A size of server. Needs the admin role.
properties:
  tenants:
    description: The projects that may use a private flavor. By default, the stack's own.
    type: list
    default: []
    update: true
    items:
      type: string
      lookup: project
      constraints:
      - {custom_constraint: keystone.project}
  flavorid: {description: The flavor's ID. By default Nova chooses., type: string}
  name: {description: "The flavor's name. By default, a name is generated.", type: string}
  ram: {description: 'Memory, in MB.', type: integer, required: true}
  vcpus: {description: The number of virtual CPUs., type: integer, required: true}
  disk: {description: 'The root disk, in GB. With 0, the image''s own size.', type: integer, default: 0}
  swap: {description: 'Swap space, in MB.', type: integer, default: 0}
  ephemeral: {description: 'The scratch disk, in GB.', type: integer, default: 0}
  rxtx_factor: {description: The flavor's share of the network's bandwidth., type: number, default: 1.0}
  extra_specs: {description: Settings for the scheduler and the hypervisor., type: map, update: true}
  is_public: {description: Whether every project may use the flavor., type: boolean, default: true}
attributes:
  is_public: {description: Whether every project may use the flavor., type: boolean}
  extra_specs: {description: The flavor's extra specs., type: map}
