description: A kind of storage that volumes can ask for. This takes an admin.
properties:
  name: {description: Its name., type: string, required: true, update: true}
  metadata: {description: 'Its extra specs, which choose the back end.', type: map, update: true}
  is_public: {description: Whether every project may use it., type: boolean, default: true, update: true}
  description: {description: What it is for., type: string, update: true}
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
