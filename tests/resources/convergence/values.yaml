# Help for the generator of test_convergence.py. It takes values from the lifecycle cases and the
# schemas, and needs an entry here only where those give no value that the cloud accepts.
# A key may name several types or properties, separated by spaces. "*" stands for all.

# Resources that any value may refer to. `twin_x` and `clone_x` are copies of the resource x.
helpers:
  a_net: {type: OS::Neutron::Net}
  a_subnet: {type: OS::Neutron::Subnet, properties: {network: {get_resource: a_net}, cidr: 10.70.0.0/24}}
  a_port: {type: OS::Neutron::Port, properties: {network: {get_resource: a_net}}}
  a_group: {type: OS::Neutron::SecurityGroup}
  a_key: {type: OS::Nova::KeyPair, properties: {name: UNIQUE-key}}
  a_volume: {type: OS::Cinder::Volume, properties: {size: 1}}
  a_secret: {type: OS::Barbican::Secret, properties: {payload: text}}
  a_queue: {type: OS::Zaqar::Queue, properties: {name: UNIQUE-queue}}
  a_config: {type: OS::Heat::SoftwareConfig}
  a_project: {type: OS::Keystone::Project}
  a_pool: {type: OS::Octavia::Pool, properties: {loadbalancer: {get_resource: lb}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}}
  a_structured_config: {type: OS::Heat::StructuredConfig, properties: {config: {a: b}}}
  a_policy: {type: OS::Neutron::QoSPolicy}
  a_server: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.micro, networks: [{network: private}]}}

# The types that have no lifecycle case.
without_case:
  launch: {type: AWS::AutoScaling::LaunchConfiguration, properties: {ImageId: cirros, InstanceType: m1.micro}}
  scaled:
    type: AWS::AutoScaling::AutoScalingGroup
    properties: {AvailabilityZones: [nova], LaunchConfigurationName: {get_resource: launch}, MinSize: 1, MaxSize: 4}
  sized:
    type: OS::Heat::InstanceGroup
    properties: {AvailabilityZones: [nova], LaunchConfigurationName: {get_resource: launch}, Size: 1}
  policy:
    type: AWS::AutoScaling::ScalingPolicy
    properties: {AutoScalingGroupName: {get_resource: scaled}, AdjustmentType: PercentChangeInCapacity, ScalingAdjustment: 1}
  host: {type: OS::Heat::DeployedServer}
  structured:
    type: OS::Heat::StructuredDeployment
    properties: {server: {get_resource: host}, signal_transport: NO_SIGNAL}
  group: {type: OS::Heat::SoftwareDeploymentGroup, properties: &servers {servers: {a: {get_resource: host}}, signal_transport: NO_SIGNAL}}
  old_group: {type: OS::Heat::SoftwareDeployments, properties: *servers}
  structured_group: {type: OS::Heat::StructuredDeploymentGroup, properties: *servers}
  old_structured_group: {type: OS::Heat::StructuredDeployments, properties: *servers}
  access: {type: OS::Heat::AccessPolicy, properties: {AllowedResources: []}}
  nested:
    type: OS::Heat::Stack
    properties:
      template: '{"heat_template_version": "wallaby", "parameters": {"name": {"type": "string", "default": "a"}},
        "resources": {"net": {"type": "OS::Neutron::Net", "properties": {"name": {"get_param": "name"}}}}}'

# Values for a schema's `lookup` or `custom_constraint`.
kinds:
  network: [{get_resource: a_net}, {get_resource: clone_a_net}]
  subnet: [{get_resource: a_subnet}, {get_resource: twin_a_subnet}]
  port: [{get_resource: a_port}, {get_resource: twin_a_port}]
  security_group: [{get_resource: a_group}, {get_resource: twin_a_group}]
  keypair: [default, {get_resource: a_key}]
  nova.keypair: [default, {get_resource: a_key}]
  volume: [{get_resource: a_volume}, {get_resource: twin_a_volume}]
  barbican.secret: [{get_resource: a_secret}, {get_resource: twin_a_secret}]
  zaqar.queue: [{get_resource: a_queue}, {get_resource: twin_a_queue}]
  project: [{get_resource: a_project}, {get_resource: twin_a_project}]
  qos_policy: [{get_resource: a_policy}, {get_resource: twin_a_policy}]
  nova.server: [{get_resource: a_server}, {get_resource: twin_a_server}]
  role: [reader, member]
  image: [cirros, U12-i386-cfntools]
  glance.image: [cirros, U12-i386-cfntools]
  flavor: [m1.micro, m1.tiny]
  nova.flavor: [m1.micro, m1.tiny]
  ip_addr: [192.0.2.7, 192.0.2.8]
  net_cidr: [192.0.2.0/25, 192.0.2.128/25]
  ip_or_cidr: [192.0.2.0/25, 192.0.2.200]
  mac_addr: ["02:00:00:00:00:07", "02:00:00:00:00:08"]
  dns_name: [one, two]
  rel_dns_name: [one, two]
  dns_domain: [one.example., two.example.]
  cron_expression: [0 1 * * *, 0 2 * * *]
  timezone: [UTC, Europe/Paris]
  expiration: ["2098-01-01T00:00:00", "2099-01-01T00:00:00"]
  json_string: ["{}", '{"loadbalancer_topology": "SINGLE"}']

# Values for one property, in place of the generated ones.
values:
  "*":
    tenant_id owner: [{get_resource: a_project}, {get_resource: twin_a_project}]
    qos_policy: [{get_resource: a_policy}, {get_resource: twin_a_policy}]
    availability_zone_hints: [[]]
    value_specs: [{description: one}, {description: two}]
    alarm_actions ok_actions insufficient_data_actions AlarmActions OKActions InsufficientDataActions:
      [["log://"], ["https://hooks.invalid/"]]
    time_constraints: [[{name: night, start: 0 23 * * *, duration: 600}]]
    email: [a@example.org, b@example.org]
    kernel_id ramdisk_id flavorid: [11111111-1111-4111-a111-111111111111, 22222222-2222-4222-a222-222222222222]
    location discovery_url redirect_url: ["http://one.invalid/", "http://two.invalid/"]
    expected_codes: ["201", 200-204]
    url_path: [/one, /two]
    allowed_cidrs: [[192.0.2.0/25], [192.0.2.128/25]]
    default_tls_container_ref: [{get_resource: a_secret}, {get_resource: twin_a_secret}]
    sni_container_refs: [[{get_resource: a_secret}], [{get_resource: twin_a_secret}]]
    redirect_pool default_pool: [{get_resource: a_pool}, {get_resource: twin_a_pool}]
    session_persistence: [{type: APP_COOKIE, cookie_name: visit}, {type: SOURCE_IP}]
    dns_nameserver dns_ip monitor_address peer_address: [192.0.2.7, 192.0.2.8]
    vip_address: [10.30.0.5, 10.30.0.6]
    SecurityGroups: [[{get_resource: a_group}], [{get_resource: twin_a_group}]]
  AWS::EC2::EIPAssociation:
    AllocationId: [{get_attr: [eip, AllocationId]}, {get_attr: [twin_eip, AllocationId]}]
  AWS::EC2::SecurityGroup:
    SecurityGroupEgress: [[{IpProtocol: -1, CidrIp: 192.0.2.0/24}], [{IpProtocol: tcp, CidrIp: 192.0.2.0/25}]]
  AWS::EC2::Subnet: {CidrBlock: [10.1.0.0/24, 10.2.0.0/24]}
  AWS::EC2::VolumeAttachment: {Device: [/dev/vdb, /dev/vdc]}
  AWS::RDS::DBInstance: {DBInstanceClass: [db.m1.small, db.m1.tiny], Port: ["3306"]}
  OS::Aodh::GnocchiAggregationByResourcesAlarm: {query: ["{}", '{"=": {"id": "a"}}']}
  OS::Ironic::Port: {address: ["52:54:00:aa:00:01", "52:54:00:aa:00:02"]}
  OS::Manila::ShareNetwork: {neutron_network: [{get_resource: net}]}
  OS::Blazar::Lease:
    start_date: [2099-01-01 10:00, 2099-01-01 11:00]
    before_end_date: [2099-01-02 08:00, 2099-01-02 09:00]
  OS::Heat::AutoScalingGroup:
    resource: [{type: OS::Neutron::Net}, {type: OS::Neutron::Net, properties: {admin_state_up: false}}]
  OS::Heat::ResourceChain:
    resources: [[OS::Neutron::Net], [OS::Neutron::Router, OS::Neutron::Net]]
    resource_properties: [{name: one}, {name: two}]
  OS::Heat::SoftwareDeployment OS::Heat::SoftwareDeploymentGroup OS::Heat::SoftwareDeployments:
    config: [{get_resource: a_config}, {get_resource: twin_a_config}]
  OS::Heat::StructuredDeployment OS::Heat::StructuredDeploymentGroup OS::Heat::StructuredDeployments:
    config: [{get_resource: a_structured_config}, {get_resource: twin_a_structured_config}]
  OS::Heat::Stack:
    template:
    - '{"heat_template_version": "wallaby"}'
    - '{"heat_template_version": "wallaby", "resources": {"r": {"type": "OS::Neutron::Router"}}}'
    parameters: [{name: one}, {name: two}]
    context: [{region_name: RegionOne}]
  OS::Zaqar::MistralTrigger: {workflow_id: [heal, repair]}
  OS::Barbican::CertificateContainer OS::Barbican::RSAContainer:
    private_key_passphrase_ref intermediates_ref: [{get_resource: clone_a_secret}]
  OS::Barbican::Order:
    algorithm: [aes, des]
    bit_length: [128, 256]
    payload_content_type: [application/octet-stream, text/plain]
  OS::Designate::Zone OS::Designate::Domain: {name: [UNIQUE.example., UNIQUE-b.example.]}
  OS::Glance::Image OS::Glance::WebImage:
    id: [11111111-1111-4111-a111-111111111111, 22222222-2222-4222-a222-222222222222]
  OS::Neutron::ExtraRoute: {destination: [192.0.2.0/26, 192.0.2.64/26]}
  OS::Neutron::FirewallRule: {source_port: ["22", "23"]}
  OS::Neutron::FloatingIP:
    floating_subnet: [public-subnet]
    floating_ip_address: [198.18.200.1, 198.18.200.2]
  OS::Neutron::FloatingIP OS::Neutron::FloatingIPAssociation:
    fixed_ip_address: [{get_attr: [port, fixed_ips, 0, ip_address]}]
  OS::Neutron::ProviderNet: {segmentation_id: ["101", "102"], physical_network: [UNIQUE, UNIQUE-b]}
  OS::Neutron::Subnet: {gateway_ip: ["", 10.1.0.9]}
  OS::Neutron::LBaaS::PoolMember OS::Octavia::PoolMember OS::Neutron::PoolMember:
    address: [10.30.0.11, 10.30.0.12]
  OS::Neutron::LBaaS::Pool OS::Octavia::Pool:
    loadbalancer: [{get_resource: lb}]
  OS::Neutron::Segment:
    segmentation_id: [901, 902]
  OS::Neutron::Router:
    external_gateway_info: [{network: public}]
  OS::Neutron::SecurityGroupRule:
    port_range_min: [52, 53]
  OS::Octavia::AvailabilityZoneProfile:
    availability_zone_data: ["{}", '{"compute_zone": "nova"}']
  OS::Nova::KeyPair:
    public_key: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f]
    user: [demo]
  OS::Nova::Server:
    personality: [{/etc/one: a}]
    block_device_mapping: [[{device_name: vdb, volume_id: {get_resource: a_volume}}]]

# Other properties to set, or to take out, while a property is tested.
siblings:
  OS::Barbican::RSAContainer:
    private_key_passphrase_ref: {public_key_ref: {get_resource: a_secret}, private_key_ref: {get_resource: twin_a_secret}}
  OS::Barbican::CertificateContainer:
    private_key_passphrase_ref intermediates_ref:
      {certificate_ref: {get_resource: a_secret}, private_key_ref: {get_resource: twin_a_secret}}
  OS::Neutron::LBaaS::L7Policy OS::Octavia::L7Policy:
    redirect_url: {action: REDIRECT_TO_URL, redirect_pool: null}
    redirect_pool: {action: REDIRECT_TO_POOL, redirect_url: null}
  OS::Neutron::LBaaS::Listener OS::Octavia::Listener:
    sni_container_refs default_tls_container_ref:
      {protocol: TERMINATED_HTTPS, default_tls_container_ref: {get_resource: a_secret}}
  OS::Heat::ScalingPolicy:
    min_adjustment_step: {adjustment_type: percent_change_in_capacity}
  OS::Neutron::FirewallRule:
    source_port: {protocol: tcp}
  OS::Neutron::Segment:
    segmentation_id: {network_type: vxlan, physical_network: null}
  OS::Neutron::FloatingIP:
    fixed_ip_address: {port_id: {get_resource: port}}
  OS::Neutron::ProviderNet:
    physical_network: {network_type: flat}
  OS::Nova::HostAggregate:
    availability_zone: {hosts: null} # The lab's only host has to stay in its zone.

# Properties that only an administrator may set.
as_admin:
  "*":
    qos_policy tenant_id distributed ha shared router_external owner floating_ip_address: true
  OS::Nova::KeyPair: {user: true}

# By type, what differs between two fresh creates: a field's name, or a path from the root.
ignored:
  AWS::EC2::Instance: [device] # The hypervisor chooses the name of a volume that is attached later.
  AWS::IAM::AccessKey: [SecretAccessKey]
  OS::Magnum::Bay: &cluster [status, create_timeout] # The timeout applies only to creation.
  OS::Magnum::Cluster: *cluster
  OS::Blazar::Host: [id]
  OS::Manila::Share: [/port/, _port] # A share server stays on its network after its last share.
  OS::Heat::AutoScalingGroup: [refs_map] # Its keys are random.
  OS::Heat::DeployedServer: [/container/, /object/, action, updated_time] # Signed URLs, and history.
  OS::Heat::ResourceGroup: [removed_rsrc_list]
  OS::Barbican::Order: [stoker, payload, private_key, public_key, certificate, intermediates]
  OS::Cinder::Volume: [/attributes/metadata/] # It repeats metadata_values as text.
  OS::Designate::Zone: &zone [/recordset/0/records/, action, status] # The serial number, and pending deletions.
  OS::Heat::RandomString: [value]
  OS::Neutron::Port: [ip_allocation] # It records how the port was created.
  OS::Neutron::ProviderNet: [_segments] # The sandbox keeps the create request here.
  OS::Neutron::TaaS::TapService: [status] # It changes some time after the create.
  OS::Neutron::VPNService: [status] # It changes with the first connection.
  OS::Designate::Domain: *zone
  OS::Nova::Server: [/container/, /object/, /port/0/name/] # Signed URLs. Nova does not name its own port.
  OS::Nova::KeyPair: [public_key, private_key, /attributes/show/id/]
  OS::Nova::HostAggregate: [id] # Nova counts them.

# Properties that are not tested, each with the reason.
untested:
  "*":
    dhcp_agent_ids l3_agent_id l3_agent_ids: Neither the sandbox nor the lab has Neutron agents.
    snapshot_id SnapshotId snapshot backup_id BlockDeviceMappings: No resource type creates a snapshot or a backup.
  AWS::AutoScaling::AutoScalingGroup OS::Heat::InstanceGroup OS::Heat::AutoScalingGroup:
    MinSize DesiredCapacity min_size desired_capacity: As in Heat, a group keeps its present size while its limits allow it.
  AWS::AutoScaling::AutoScalingGroup OS::Heat::InstanceGroup:
    Tags VPCZoneIdentifier LaunchConfigurationName InstanceId: Without a rolling update policy, existing members keep their definition.
    LoadBalancerNames: It changes only the load balancer. See tests/resources/heat/test_balanced_groups.py.
  AWS::CloudFormation::Stack:
    "*": It needs a template file. OS::Heat::Stack stands in for nested stacks.
  AWS::CloudFormation::WaitCondition OS::Heat::WaitCondition OS::Heat::SwiftSignal:
    "*": It has no cloud object, and completes only when a guest signals. See tests/resources/heat.
  AWS::EC2::Instance:
    Monitoring KernelId PlacementGroupName Tenancy DisableApiTermination RamDiskId SourceDestCheck: Every value is refused.
  OS::Barbican::Order:
    subject_dn request_data ca_id request_type source_container_ref profile: Barbican no longer takes certificate orders.
    type: Each type needs its own algorithm. Any change replaces the order.
  OS::Barbican::Secret:
    payload_content_type payload_content_encoding: Neither can change alone. Any change replaces the secret.
  OS::Designate::Record:
    domain: It cannot change without the record's name. Any change replaces the record.
  ? OS::Heat::SoftwareDeployment OS::Heat::SoftwareDeploymentGroup OS::Heat::SoftwareDeployments
    OS::Heat::StructuredDeployment OS::Heat::StructuredDeploymentGroup OS::Heat::StructuredDeployments
  : signal_transport: Every other value waits for a guest's signal. See tests/resources/heat.
  OS::Neutron::ExtraRoute:
    router_id: A second router would need its own interface on the subnet.
  OS::Neutron::FloatingIP:
    floating_network: There is one external network.
  OS::Neutron::FloatingIPPortForward:
    internal_ip_address internal_port: Neither can change alone.
  OS::Neutron::LBaaS::L7Policy OS::Octavia::L7Policy:
    action: It cannot change alone. The lifecycle case changes it together with its target.
  AWS::EC2::Volume:
    AvailabilityZone: There is one availability zone.
  AWS::RDS::DBInstance:
    Engine: It has one valid value.
  OS::Ironic::Port:
    node: No resource type creates a node.
  OS::Manila::ShareNetwork:
    nova_network: Every value is refused.
  OS::Neutron::LBaaS::LoadBalancer OS::Octavia::LoadBalancer:
    flavor availability_zone: Only an administrator can create one. Any change replaces the load balancer.
  OS::Octavia::FlavorProfile OS::Octavia::AvailabilityZoneProfile:
    provider_name: There is one provider.
  OS::Aodh::LBMemberHealthAlarm:
    pool: The case has one pool.
  OS::Heat::DeployedServer OS::Nova::Server:
    deployment_swift_data software_config_transport: The guest polls the URL that it was given, so the URL stays.
  OS::Magnum::ClusterTemplate OS::Magnum::BayModel:
    coe: Magnum has one orchestrator left.
  OS::Trove::Instance:
    replica_count: It has one valid value.
  OS::Neutron::RBACPolicy:
    object_type: It cannot change without object_id. Any change replaces the policy.
  OS::Heat::WaitConditionHandle:
    signal_transport: Each value gives new random credentials. Any change replaces the handle.
  OS::Neutron::Segment:
    network_type: It cannot change alone. Any change replaces the segment.
  OS::Neutron::VPNService:
    subnet router: Another one would need its own router interface. Any change replaces the service.
  OS::Neutron::RouterGateway:
    network: There is one external network.

# Properties that are tested only on the sandbox, each with the reason.
not_on_lab:
  OS::Nova::Server:
    networks: Nova refuses a server that names none if the project has several. See test_network_updates.py.
