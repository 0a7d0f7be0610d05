heat_template_version: wallaby
parameters:
  password: {type: string, hidden: true}
  size: {type: number, default: 1}
resources:
  word: {type: OS::Heat::RandomString}
  net: {type: OS::Neutron::Net, properties: {name: imported}}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.30.0.0/24}
  router:
    type: OS::Neutron::Router
    properties: {external_gateway_info: {network: public}}
  interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
  spares:
    type: OS::Heat::ResourceGroup
    depends_on: interface
    properties:
      count: {get_param: size}
      removal_policies: [{resource_list: ["0"]}]
      resource_def: {type: spare.yaml, properties: {network: imported}}
  config:
    type: OS::Heat::SoftwareConfig
    properties: {config: {get_file: boot.sh}}
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{subnet: {get_resource: subnet}}]
      user_data_format: RAW
      user_data: {get_resource: config}
      metadata:
        word: {get_attr: [word, value]}
        password: {get_param: password}
        stack: {get_param: OS::stack_id}
  volume: {type: OS::Cinder::Volume, properties: {size: 1}}
  disk:
    type: OS::Cinder::VolumeAttachment
    properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: volume}}
  balancer:
    type: OS::Neutron::LBaaS::LoadBalancer
    properties: {vip_subnet: {get_resource: subnet}}
  copies:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 2
      max_size: 3
      resource: {type: OS::Heat::RandomString}
outputs:
  word: {value: {get_attr: [word, value]}}
  addresses: {value: {get_attr: [spares, address]}}
  nested: {value: {get_attr: [spares, stack]}}
  copies: {value: {get_attr: [copies, outputs, value]}}
  vip: {value: {get_attr: [balancer, vip_address]}}
