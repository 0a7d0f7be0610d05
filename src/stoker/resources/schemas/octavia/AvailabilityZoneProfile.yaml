properties:
  name: {type: string, update: true}
  availability_zone_data:
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: json_string}
  provider_name: {type: string, update: true}
