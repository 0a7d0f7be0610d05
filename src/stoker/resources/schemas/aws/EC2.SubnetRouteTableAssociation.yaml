properties:
  RouteTableId: {type: string, required: true}
  SubnetId:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.subnet}
