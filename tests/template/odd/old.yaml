heat_template_version: 2015-04-30
parameters: false
outputs:
  later: {value: {str_split: [",", a]}}
