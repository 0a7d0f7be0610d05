AWSTemplateFormatVersion: "2010-09-09"
Mappings: {a: {b: [x, "y"]}}
Resources:
  Zones: {Type: OS::Heat::Value, Properties: {value: {"Fn::GetAZs": {Ref: absent}}}}
Outputs:
  second: {Value: {"Fn::FindInMap": [a, b, 1]}}
