heat_template_version: 2018-08-31
parameters:
  count:
    type: number
    default: 12  # error: out of range | 1 to 10
    constraints:
      - range: {min: 1, max: 10}
  size:
    type: strng  # error: no parameter type | "string"
  name:
    type: string
    constraints:
      - range: {min: 1}  # error: does not apply to a string | remove
      - allowed_pattern: "("  # error: not a regular expression | syntax
      - description: Alone.  # error: constrains nothing | same item
parameter_groups:
  - parameters: [count, nmae]  # error: no parameter "nmae" | "name"
resources:
  subnet:
    type: OS::Neutron::Subnet
    deletion_policy: Keep  # error: not a deletion policy | Retain
    properties:
      network: {get_param: size}
      name: a
      name: b  # warning: also on line 24 | remove
      cidr: 10.0.0.0/33  # error: net_cidr | 192.0.2.0/24
      ip_version: 5  # error: not an allowed value | 4, 6
      enable_dhcp: maybe  # error: not a boolean | true or false
      dns_nameservers: 192.0.2.53  # error: must be a list | a list
      allocation_pools:
        - start: 10.0.0.2  # error: "end" is required | add
  port:  # error: "network" is required | add
    type: OS::Neutron::Port
  text:
    type: OS::Heat::Value
    properties:
      value:
        - list_join: [",", [1]]  # error: not a number | quotes
        - str_replace: {template: a}  # error: wrong form | params
        - yaql: {expression: "$.data +", data: {get_param: name}}  # error: cannot be read | correct
outputs:
  unread:
    value: {str_split: [",", "a,b", 2]}  # warning: past the last part | 0 to 1
