properties:
  VpcId: {type: string, required: true}
  InternetGatewayId: {type: string}
  VpnGatewayId: {type: string}
