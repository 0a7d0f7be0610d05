description: An availability zone that users can choose for load balancers.
properties:
  description:
    type: string
    description: A description of the availability zone.
    default: ''
    update: true
  enabled:
    type: boolean
    description: False disables the availability zone.
    default: true
    update: true
  name:
    type: string
    description: The availability zone's name. By default, a name is generated.
  availability_zone_profile:
    type: string
    description: The profile that holds the availability zone's settings.
    required: true
    lookup: availabilityzoneprofile
    constraints:
    - {custom_constraint: octavia.availabilityzoneprofile}
attributes:
  availability_zone_profile_id:
    type: string
    description: The ID of the availability zone's profile.
