status: hidden
properties:
  server_id:
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: nova.server}
  floating_ip: {type: string, required: true, update: true}
