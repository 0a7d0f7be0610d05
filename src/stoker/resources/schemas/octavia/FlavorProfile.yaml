description: A provider's settings for a load balancer flavor.
properties:
  name:
    type: string
    description: The profile's name. By default, a name is generated.
    update: true
  flavor_data:
    type: string
    description: The settings, as JSON text. They cannot change while a flavor uses them.
    required: true
    update: true
    constraints:
    - {custom_constraint: json_string}
  provider_name:
    type: string
    description: The Octavia provider that the settings are for.
    update: true
