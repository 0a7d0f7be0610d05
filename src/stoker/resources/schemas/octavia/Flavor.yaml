description: A size of load balancer that users can choose.
properties:
  description:
    type: string
    description: A description of the flavor.
    default: ''
    update: true
  enabled:
    type: boolean
    description: False disables the flavor.
    default: true
    update: true
  name:
    type: string
    description: The flavor's name. By default, a name is generated.
    update: true
  flavor_profile:
    type: string
    description: The profile that holds the flavor's settings.
    required: true
    lookup: flavorprofile
    constraints:
    - {custom_constraint: octavia.flavorprofile}
attributes:
  flavor_profile_id:
    type: string
    description: The ID of the flavor's profile.
