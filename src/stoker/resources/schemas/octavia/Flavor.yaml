properties:
  description: {type: string, default: '', update: true}
  enabled: {type: boolean, default: true, update: true}
  name: {type: string, update: true}
  flavor_profile:
    type: string
    required: true
    lookup: flavorprofile
    constraints:
    - {custom_constraint: octavia.flavorprofile}
attributes:
  flavor_profile_id: {type: string}
