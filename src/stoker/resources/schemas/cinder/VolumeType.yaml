description: A kind of storage that volumes can ask for. Needs the admin role.
properties:
  name: {description: The volume type's name., type: string, required: true, update: true}
  metadata: {description: "The volume type's extra specs, which choose the back end.", type: map, update: true}
  is_public: {description: Whether every project may use the volume type., type: boolean, default: true, update: true}
  description: {description: A description of the volume type., type: string, update: true}
  projects:
    description: The projects that may use a private type.
    type: list
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: keystone.project}
      lookup: project
