heat_template_version: 2021-04-16
description: Repeats a word.
parameters:
  word: {type: string, default: hello, label: The word}
  copies: {type: number, default: 2, constraints: [{range: {min: 1, max: 3}}]}
  loud: {type: boolean, default: false}
  password: {type: string, hidden: true, default: not-for-display}
resources:
  speaker:
    type: OS::Heat::TestResource
    properties: {value: {get_param: word}}
  echoes:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: copies}
      resource_def:
        type: OS::Heat::Value
        properties: {value: {list_join: ["-", [{get_attr: [speaker, output]}, "%index%"]]}}
outputs:
  heard:
    value: {list_join: [" ", {get_attr: [echoes, value]}]}
