description: An Octavia load balancer in front of a list of servers.
properties:
  AvailabilityZones:
    type: list
    description: Required by the format, but has no effect.
    required: true
  HealthCheck:
    type: map
    description: The checks that decide which servers get traffic.
    keys:
      HealthyThreshold:
        type: integer
        description: How many checks must pass to bring a server into service, up to 10.
        required: true
      Interval:
        type: integer
        description: Seconds between checks.
        required: true
      Target:
        type: string
        description: What to check, such as TCP:22 or HTTP:80/health.
        required: true
      Timeout:
        type: integer
        description: Seconds that a check may take.
        required: true
      UnhealthyThreshold:
        type: integer
        description: How many checks must fail to take a server out of service, up to 10.
        required: true
  Instances:
    type: list
    description: The IDs of the servers.
    update: true
  Listeners:
    type: list
    description: The ports on which the load balancer accepts connections.
    required: true
    items:
      type: map
      keys:
        InstancePort:
          type: integer
          description: The port that the servers listen on.
          required: true
        LoadBalancerPort:
          type: integer
          description: The port that clients connect to.
          required: true
        Protocol:
          type: string
          description: The protocol of both ports.
          required: true
          constraints:
          - {allowed_values: [TCP, HTTP]}
        SSLCertificateId:
          type: string
          description: Has no effect.
        PolicyNames:
          type: list
          description: Has no effect.
  AppCookieStickinessPolicy:
    type: string
    description: Has no effect.
  LBCookieStickinessPolicy:
    type: string
    description: Has no effect.
  SecurityGroups:
    type: list
    description: Has no effect, because Octavia opens the listeners' ports itself.
    update: true
  Subnets:
    type: list
    description: The load balancer's address is on the first subnet. The default is the first server's network, or the project's only network.
attributes:
  CanonicalHostedZoneName:
    type: string
    description: Always empty.
  CanonicalHostedZoneNameID:
    type: string
    description: Always empty.
  DNSName:
    type: string
    description: The load balancer's IP address.
  SourceSecurityGroup.GroupName:
    type: string
    description: Always empty.
  SourceSecurityGroup.OwnerAlias:
    type: string
    description: Always empty.
