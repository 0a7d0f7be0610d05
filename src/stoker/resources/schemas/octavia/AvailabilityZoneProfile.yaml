description: A provider's settings for a load balancer availability zone.
properties:
  name:
    type: string
    description: The profile's name. By default, a name is generated.
    update: true
  availability_zone_data:
    type: string
    description: The settings, as JSON text. They cannot change while a zone uses them.
    required: true
    update: true
    constraints:
    - {custom_constraint: json_string}
  provider_name:
    type: string
    description: The Octavia provider that the settings are for.
    update: true
