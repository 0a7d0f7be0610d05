description: Gives a VPC's routers a gateway to the external network.
properties:
  VpcId: {description: The VPC., type: string, required: true}
  InternetGatewayId: {description: The internet gateway., type: string}
  VpnGatewayId: {description: Has no effect., type: string}
