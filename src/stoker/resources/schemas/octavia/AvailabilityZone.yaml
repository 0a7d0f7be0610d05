properties:
  description: {type: string, default: '', update: true}
  enabled: {type: boolean, default: true, update: true}
  name: {type: string, update: true}
  availability_zone_profile:
    type: string
    required: true
    lookup: availabilityzoneprofile
    constraints:
    - {custom_constraint: octavia.availabilityzoneprofile}
attributes:
  availability_zone_profile_id: {type: string}
