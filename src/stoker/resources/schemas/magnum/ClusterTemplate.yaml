description: The settings that clusters are created from.
properties:
  name: {type: string, description: The template's name.}
  image:
    type: string
    description: The nodes' image.
    required: true
    constraints:
    - {custom_constraint: glance.image}
    lookup: image
  flavor:
    type: string
    description: The workers' flavor.
    constraints:
    - {custom_constraint: nova.flavor}
    lookup: flavor
  master_flavor:
    type: string
    description: The masters' flavor.
    constraints:
    - {custom_constraint: nova.flavor}
    lookup: flavor
  keypair:
    type: string
    description: The key pair for logging in to nodes.
    constraints:
    - {custom_constraint: nova.keypair}
    lookup: keypair
  external_network:
    type: string
    description: The external network.
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  fixed_network:
    type: string
    description: The nodes' network. By default, Magnum creates a network.
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  fixed_subnet:
    type: string
    description: The nodes' subnet.
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  dns_nameserver:
    type: string
    description: The nodes' DNS server.
    constraints:
    - {custom_constraint: ip_addr}
  docker_volume_size:
    type: integer
    description: The size of each node's volume for containers, in GB.
    constraints:
    - {range: {min: 1}}
  docker_storage_driver:
    type: string
    description: The containers' storage driver. Without a docker_volume_size, Magnum's own default
      takes the place of devicemapper.
    default: devicemapper
    constraints:
    - {allowed_values: [devicemapper, overlay, overlay2]}
  coe:
    type: string
    description: The container orchestrator.
    required: true
    constraints:
    - {allowed_values: [kubernetes, swarm, mesos]}
  network_driver: {type: string, description: The containers' network driver.}
  volume_driver:
    type: string
    description: The containers' volume driver.
    constraints:
    - {allowed_values: [cinder, rexray]}
  http_proxy: {type: string, description: The nodes' proxy for HTTP.}
  https_proxy: {type: string, description: The nodes' proxy for HTTPS.}
  no_proxy: {type: string, description: "Hosts that are reached without a proxy, separated by commas."}
  labels: {type: map, description: Settings for the cluster's driver.}
  tls_disabled: {type: boolean, description: Whether TLS is disabled for the cluster's API., default: false}
  public:
    type: boolean
    description: Whether every project may use the template.
    default: false
    update: true
  registry_enabled: {type: boolean, description: Whether the cluster has an image registry., default: false}
  server_type:
    type: string
    description: Whether nodes are virtual or bare metal.
    default: vm
    constraints:
    - {allowed_values: [vm, bm]}
  master_lb_enabled: {type: boolean, description: Whether the masters get a load balancer., default: true}
  floating_ip_enabled: {type: boolean, description: Whether nodes get floating IPs., default: true}
