description: A size of load balancer that users can choose.
properties:
  description:
    type: string
    description: A note about it.
    default: ''
    update: true
  enabled:
    type: boolean
    description: False keeps it from being used.
    default: true
    update: true
  name:
    type: string
    description: Its name. By default, a generated one.
    update: true
  flavor_profile:
    type: string
    description: The profile that holds its settings.
    required: true
    lookup: flavorprofile
    constraints:
    - {custom_constraint: octavia.flavorprofile}
attributes:
  flavor_profile_id:
    type: string
    description: The ID of its profile.
