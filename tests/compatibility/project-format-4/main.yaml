heat_template_version: wallaby
parameters:
  word: {type: string}
  key: {type: string, default: none}
resources:
  held: {type: OS::Heat::RandomString}
outputs:
  word: {value: {get_param: word}}
  key: {value: {get_param: key}}
