description: A subnet on a VPC's router.
properties:
  AvailabilityZone: {description: "Has no effect, but is returned as an attribute.", type: string}
  CidrBlock: {description: The address range., type: string, required: true}
  VpcId: {description: The VPC., type: string, required: true}
  Tags:
    description: Has no effect.
    type: list
    items:
      type: map
      keys:
        Key: {description: The tag's name., type: string, required: true}
        Value: {description: The tag's value., type: string, required: true}
attributes:
  AvailabilityZone: {description: The property of that name., type: string}
