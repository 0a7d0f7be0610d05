properties:
  name: {type: string, required: true, update: true}
  metadata: {type: map, update: true}
  is_public: {type: boolean, default: true, update: true}
  description: {type: string, update: true}
  projects:
    type: list
    default: []
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: keystone.project}
