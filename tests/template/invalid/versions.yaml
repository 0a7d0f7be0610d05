heat_template_version: 2015-04-30
conditions: {}  # error: no section "conditions" | 2016-10-14
resources:
  a:
    type: OS::Heat::Value
    condition: true  # error: no resource setting "condition" | 2016-10-14
    properties:
      value:
        - {Ref: a}  # error: does not have this function | get_param or get_resource
        - {"Fn::GetAtt": [a, b]}  # warning: does not have this function | get_attr
        - {str_split: [",", "a,b"]}  # warning: does not have this function | 2015-10-15
        - {filter: [this, is, data]}
        - str_replace: {template: a, params: {a: [1]}}  # error: in this version | 2015-10-15
