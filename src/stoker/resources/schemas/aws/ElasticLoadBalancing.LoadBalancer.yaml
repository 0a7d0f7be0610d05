properties:
  AvailabilityZones: {type: list, required: true}
  HealthCheck:
    type: map
    keys:
      HealthyThreshold: {type: integer, required: true}
      Interval: {type: integer, required: true}
      Target: {type: string, required: true}
      Timeout: {type: integer, required: true}
      UnhealthyThreshold: {type: integer, required: true}
  Instances: {type: list, update: true}
  Listeners:
    type: list
    required: true
    items:
      type: map
      keys:
        InstancePort: {type: integer, required: true}
        LoadBalancerPort: {type: integer, required: true}
        Protocol:
          type: string
          required: true
          constraints:
          - allowed_values: [TCP, HTTP]
        SSLCertificateId: {type: string}
        PolicyNames: {type: list}
  AppCookieStickinessPolicy: {type: string}
  LBCookieStickinessPolicy: {type: string}
  SecurityGroups: {type: list, update: true}
  Subnets: {type: list}
attributes:
  CanonicalHostedZoneName: {type: string}
  CanonicalHostedZoneNameID: {type: string}
  DNSName: {type: string}
  SourceSecurityGroup.GroupName: {type: string}
  SourceSecurityGroup.OwnerAlias: {type: string}
