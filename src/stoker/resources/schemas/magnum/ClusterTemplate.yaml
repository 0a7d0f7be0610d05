properties:
  name: {type: string}
  image:
    type: string
    required: true
    constraints:
    - {custom_constraint: glance.image}
  flavor:
    type: string
    constraints:
    - {custom_constraint: nova.flavor}
  master_flavor:
    type: string
    constraints:
    - {custom_constraint: nova.flavor}
  keypair:
    type: string
    constraints:
    - {custom_constraint: nova.keypair}
  external_network:
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  fixed_network:
    type: string
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  fixed_subnet:
    type: string
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  dns_nameserver:
    type: string
    constraints:
    - {custom_constraint: ip_addr}
  docker_volume_size:
    type: integer
    constraints:
    - range: {min: 1}
  docker_storage_driver:
    type: string
    default: devicemapper
    constraints:
    - allowed_values: [devicemapper, overlay]
  coe:
    type: string
    required: true
    constraints:
    - allowed_values: [kubernetes, swarm, mesos]
  network_driver: {type: string}
  volume_driver:
    type: string
    constraints:
    - allowed_values: [cinder, rexray]
  http_proxy: {type: string}
  https_proxy: {type: string}
  no_proxy: {type: string}
  labels: {type: map}
  tls_disabled: {type: boolean, default: false}
  public: {type: boolean, default: false, update: true}
  registry_enabled: {type: boolean, default: false}
  server_type:
    type: string
    default: vm
    constraints:
    - allowed_values: [vm, bm]
  master_lb_enabled: {type: boolean, default: true}
  floating_ip_enabled: {type: boolean, default: true}
