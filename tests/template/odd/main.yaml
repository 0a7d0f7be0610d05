# Odd, but Heat creates it. Each output's description is its value as JSON, or `fails`.
heat_template_version: wallaby
parameter_groups: false
parameters:
  blank: {type: json, default: ""}
  holes: {type: json, default: {a: null}}
  path: {type: comma_delimited_list, hidden: true, default: "path,1"}
  boundless: {type: number, default: 2, constraints: [range: {min: 1, max: .inf}]}
  modulo_wins: {type: number, default: 3, constraints: [{range: {min: 5}, modulo: {step: 2, offset: 1}}]}
  short_date: {type: string, default: "2020-1-5", constraints: [custom_constraint: iso_8601]}
  year: {type: string, default: "2990", constraints: [custom_constraint: expiration]}
  posix_class: {type: string, default: "a]", constraints: [allowed_pattern: "[[:alpha:]]"]}
  braces: {type: string, default: "a{e}", constraints: [allowed_pattern: "a{e}"]}
  superscript: {type: string, default: "m²", constraints: [allowed_pattern: '\w+']}
conditions:
  circle: {not: circle}
  dangling: {or: [absent, true]}
  lazy: {or: [true, absent]}
  with_null: {and: [{get_param: [holes, a]}, true]}
resources:
  one: {type: OS::Heat::Value, properties: {value: 1}}
  nothing:
    type: OS::Heat::None
    properties:
      a: {get_attr: [one, absent]}
      b: {get_param: absent}
      c: {Ref: one}
  old: {type: old.yaml}
  aws: {type: aws.yaml}
  groups: {type: groups.yaml}
  numbered: {type: OS::Heat::Value, properties: {value: {yaql: {expression: "dict(1=>a)", data: {}}}}}
  hollow: {type: hollow.yaml}
  reader:
    type: OS::Heat::Value
    properties: {value: {str_split: [":", {get_resource: hollow}, 0]}}
outputs:
  absent_resource: {description: fails, value: {get_resource: absent}}
  absent_output: {description: fails, value: {get_attr: [old, absent]}}
  misused_param: {description: fails, value: {get_param: []}}
  misused_merge: {description: fails, value: {map_merge: {a: 1, b: 2}}}
  misused_digest: {description: fails, value: {digest: [md5]}}
  other_dialect: {description: '{"Fn::GetAtt": ["a", "b"]}', value: {"Fn::GetAtt": [a, b]}}
  later_function: {description: '{"str_split": [",", "a"]}', value: {get_attr: [old, later]}}
  hidden_path: {description: '"1"', value: {get_param: {get_param: path}}}
  blank_merge: {description: "{}", value: {map_merge: {get_param: blank}}}
  null_attribute: {description: '{"value": 1}', value: {get_attr: [one, null]}}
  null_condition: {description: "1", value: {if: [with_null, 1, 2]}}
  lazy_condition: {description: "1", value: {if: [lazy, 1, 2]}}
  omitted_list: {description: '""', value: {list_join: [",", {if: [false, [a]]}]}}
  omitted_item: {description: '"a,c"', value: {list_join: [",", [a, {if: [false, b]}, c]]}}
  omitted_filtered: {description: "null", value: {filter: [[a], {if: [false, [b]]}]}}
  omitted_needle: {description: "true", value: {contains: [{if: [false, a]}, [null]]}}
  omitted_data: {description: "null", value: {yaql: {expression: $.data, data: {if: [false, 1]}}}}
  omitted_template:
    description: "[null]"
    value: {repeat: {for_each: {x: [a]}, template: {if: [false, 1]}}}
  arn_for_a_failed_id: {description: '"arn"', value: {get_attr: [reader, value]}}
  list_in_a_mapping: {description: '"y"', value: {get_attr: [aws, second]}}
  group_member:
    description: '[["a1", "b1"], "c4ca4238a0b923820dcc509a6f75849b", "a-1"]'
    value: {get_attr: [groups, group]}
  chain_member: {description: '"0cc175b9c0f1b6a831c399e269772661"', value: {get_attr: [groups, chain]}}
  scaled_member: {description: '["0cc175b9c0f1b6a831c399e269772661"]', value: {get_attr: [groups, scaled]}}
  outside_a_group: {description: '{"digest": ["md5", "a"]}', value: {get_attr: [groups, outside]}}
  bare_tag:
    description: '[12, 12, true, null, "a", "2020-01-05"]'
    value: [! 12, ! "12", ! yes, ! ~, ! a, ! 2020-01-05]
  number_keys:
    description: '{"10": "a", "2": "b"}'
    value: &numbers {yaql: {expression: "dict(10=>a, 2=>b)", data: {}}}
  number_keys_in_yaql:
    description: "12"
    value: {yaql: {expression: $.data.keys().sum(), data: *numbers}}
  number_keys_in_text:
    description: '"{\"2\": \"b\", \"10\": \"a\"}"'
    value: {str_replace: {template: X, params: {X: *numbers}}}
  number_keys_not_replaced:
    description: '{"10": "a", "2": "b"}'
    value: {map_replace: [*numbers, {keys: {"2": two}}]}
  number_values_replaced:
    description: '{"size": "b"}'
    value: {map_replace: [{size: 2}, {values: *numbers}]}
  number_keys_from_map_replace:
    description: "[1]"
    value: {yaql: {expression: $.data.keys().toList(), data: {map_replace: [{a: b}, {keys: {a: 1}}]}}}
  number_keys_as_placeholders: {description: fails, value: {str_replace: {template: "2", params: *numbers}}}
  number_keys_in_a_loop: {description: fails, value: {repeat: {for_each: {X: *numbers}, template: X}}}
  mixed_keys_in_text:
    description: fails
    value: {list_join: [",", [{map_merge: [*numbers, {a: b}]}]]}
  stored_number_keys: {description: '"a"', value: {get_attr: [numbered, value, "1"]}}
