heat_template_version: 2018-08-31
resources:
  wrong:
    type: parts/member.yaml
    properties:
      name: a
      sise: 2  # error: no property "sise" | "size"
  missing:  # error: "name" is required | add
    type: parts/member.yaml
  large:
    type: parts/member.yaml
    properties:
      name: a
      size: 9  # error: out of range | at most 4
  lost:
    type: parts/lost.yaml  # error: cannot read | relative path
  group:
    type: OS::Heat::ResourceGroup
    properties:
      count: 500
      resource_def:
        type: parts/member.yaml
        properties:
          name: member-%index%
          colour: red  # error: no property "colour" | name, size
  typeless:
    type: OS::Heat::ResourceGroup
    properties:
      resource_def:
        type: OS::Heat::RandomStrng  # error: no resource type | RandomString
  stack:
    type: OS::Heat::Stack
    properties:
      template: {get_file: parts/member.yaml}
      parameters:
        name: a
        siz: 1  # error: no parameter "siz" | "size"
  reader:
    type: OS::Heat::Value
    properties:
      value:
        - {get_attr: [wrong, endpoint]}  # error: named "endpoint" | "endpoints"
        - {get_attr: [group, endpoint]}  # error: named "endpoint" | "endpoints"
        - {get_attr: [wrong, endpoints, pubic]}  # warning: has no "pubic" | "public"
        - {get_attr: [wrong, broken]}  # error: member.yaml:15:13: the output "broken" | 0 to 0
