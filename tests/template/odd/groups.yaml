# Heat evaluates a group's members as version 2015-04-30, which has functions that this one lacks.
heat_template_version: 2014-10-16
parameters:
  call: {type: json, default: {list_join: ["-", [a, "%index%"]]}}
resources:
  group:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: OS::Heat::Value
        properties:
          value:
            - repeat: {for_each: {X: [a, b]}, template: X%index%}
            - digest: [md5, "%index%"]
            - get_param: call
  chain:
    type: OS::Heat::ResourceChain
    properties:
      resources: [OS::Heat::Value]
      resource_properties: {value: {digest: [md5, a]}}
  scaled:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 1
      resource: {type: OS::Heat::Value, properties: {value: {digest: [md5, a]}}}
outputs:
  group: {value: {get_attr: [group, resource.1.value]}}
  chain: {value: {get_attr: [chain, resource.0.value]}}
  scaled: {value: {get_attr: [scaled, outputs_list, value]}}
  outside: {value: {digest: [md5, a]}}
