heat_template_version: wallaby
resources:
  port: {type: OS::Heat::None, condition: false}
outputs:
  OS::stack_id: {value: {get_resource: port}}
