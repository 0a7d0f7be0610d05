properties:
  name: {type: string, required: true, update: true}
  availability_zone: {type: string, update: true}
  hosts:
    type: list
    update: true
    items:
      type: string
      constraints:
      - {custom_constraint: nova.host}
  metadata:
    type: map
    default: {}
    update: true
