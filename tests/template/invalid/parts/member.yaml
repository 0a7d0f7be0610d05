heat_template_version: 2018-08-31
parameters:
  name: {type: string}
  size: {type: number, default: 1, constraints: [range: {max: 4}]}
resources:
  secret:
    type: OS::Heat::RandomString
    properties:
      salt: {get_param: nmae}  # error: no parameter "nmae" | "name"
outputs:
  endpoints:
    value:
      public: {get_param: name}
  broken:
    value: {str_split: [",", a, 1]}  # warning: past the last part | 0 to 0
