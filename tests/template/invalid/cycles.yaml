heat_template_version: 2018-08-31
parameters:
  undecided: {type: boolean}
conditions:
  left: {not: left}  # warning: left -> left | break
  wrong: {equals: [{get_resource: a}, 1]}  # error: cannot be used in a condition | get_param
resources:
  a:  # error: a -> b -> c -> a | b on c by get_attr in value
    type: OS::Heat::Value
    depends_on: b
    properties: {value: 1}
  b:
    type: OS::Heat::Value
    properties: {value: {get_attr: [c, value]}}
  c:
    type: OS::Heat::Value
    properties: {value: {get_resource: a}}
  either:
    type: OS::Heat::Value
    properties: {value: {if: [{get_param: undecided}, {get_resource: other}, 1]}}
  other:
    type: OS::Heat::Value
    properties: {value: {if: [{get_param: undecided}, 1, {get_resource: either}]}}
  again:
    type: cycles.yaml  # error: includes itself | break
    properties: {undecided: true}
