heat_template_version: 2018-08-31
parameters:
  flavor: {type: string}
  sizes: {type: json, default: {small: 1, large: 4}}
resources:
  network:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties:
      netwrok: {get_resource: network}  # error: no property "netwrok" | "network"
      cidr: 10.0.0.0/24
  port:
    type: OS::Neutron::Prot  # error: no resource type | "OS::Neutron::Port"
  reader:
    type: OS::Heat::Value
    depends_on: [network, subent]  # error: no resource "subent" | "subnet"
    properties:
      value:
        - {get_param: flavour}  # error: no parameter "flavour" | "flavor"
        - {get_param: network}  # error: no parameter "network" | it is a resource
        - {get_resource: netork}  # error: no resource "netork" | "network"
        - {get_attr: [network, subnet]}  # error: named "subnet" | "subnets"
        - {get_attr: [port, anything]}
        - {get_param: [sizes, smal]}  # warning: has no "smal" | "small"
        - {get_parm: flavor}  # warning: no such function | "get_param"
        - {get_file: absent.sh}  # error: cannot read | relative path
  odd:
    type: OS::Heat::None
    propertes: {}  # error: no resource setting "propertes" | "properties"
outputs:
  a:
    value: {get_attr: [netwrk, name]}  # error: no resource "netwrk" | "network"
  b:
    value: {get_param: flavr}  # warning: no parameter "flavr" | "flavor"
  c:  # error: has no value | value:
    description: Nothing.
output: {}  # error: no section "output" | "outputs"
