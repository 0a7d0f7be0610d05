description: Moves a subnet from its VPC's router to a route table.
properties:
  RouteTableId: {description: The route table., type: string, required: true}
  SubnetId:
    description: The subnet.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.subnet}
    lookup: subnet
