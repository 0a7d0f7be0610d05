AWSTemplateFormatVersion: "2013-05-04"  # warning: read as 2010-09-09 | write
Parameters:
  Size: {Type: String, Default: small, AllowedValues: small}
  Port: {Type: Number, MaxValue: "1024", Default: 8080}  # error: out of range | at most 1024
Mappings:
  Sizes: {small: {Flavor: m1.small}}
Resources:
  Reader:
    Type: OS::Heat::Value
    DependsOn: First
    DependsOn: Secnd  # warning: merged | one list # error: no resource "Secnd" | "Second"
    Properties:
      value:
        - {Ref: Frist}  # error: no parameter or resource "Frist" | "First"
        - {"Fn::FindInMap": [Sizes, {Ref: Size}, Flavour]}  # error: no key "Flavour" | "Flavor"
        - {"Fn::Join": [","]}  # error: wrong form | DELIMITER
  First:
    Type: OS::Heat::None
    Comment: Heat passes over this.  # warning: ignored | choose from
  Second:
    Type: OS::Heat::None
