heat_template_version: 2018-08-31
parameters:
  big: {type: boolean, default: false}
  unset: {type: string}
conditions:
  is_big: {get_param: big}
  is_set: {not: {equals: [{get_param: unset}, ""]}}
resources:
  absent:
    type: OS::Heat::RandomString
    condition: is_big
    properties:
      lenght: 8  # warning: no property "lenght" | "length"
  perhaps:
    type: OS::Heat::RandomString
    condition: is_set
    properties:
      length: many  # error: not a whole number | such as
  misnamed:
    type: OS::Heat::None
    condition: is_bigg  # error: no condition "is_bigg" | "is_big"
  reader:
    type: OS::Heat::Value
    depends_on: absent
    properties:
      value:
        - {get_resource: absent}  # error: its condition is false | same condition
        - {if: [is_big, {get_attr: [absent, value]}, none]}
        - {if: [is_big, {get_param: bigg}, none]}  # warning: no parameter "bigg" | "big"
        - {if: [is_set, {get_param: unste}, none]}  # error: no parameter "unste" | "unset"
