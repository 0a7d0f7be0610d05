"""The types that Stoker carries out itself: nesting, groups, configs and signals."""

from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.resources.family import Family

FAMILY = Family(
    types={
        PROVIDER_TEMPLATE: "nested:ProviderTemplate",
        "AWS::CloudFormation::Stack": "nested:CloudFormationStack",
        "OS::Heat::CloudConfig": "configs:CloudConfig",
        "OS::Heat::Delay": "delay:Delay",
        "OS::Heat::MultipartMime": "configs:MultipartMime",
        "OS::Heat::None": "value:Nothing",
        "OS::Heat::RandomString": "random_string:RandomString",
        "OS::Heat::ResourceChain": "resource_group:ResourceChain",
        "OS::Heat::ResourceGroup": "resource_group:ResourceGroup",
        "OS::Heat::SoftwareComponent": "configs:SoftwareComponent",
        "OS::Heat::SoftwareConfig": "configs:SoftwareConfig",
        "OS::Heat::Stack": "nested:Stack",
        "OS::Heat::StructuredConfig": "configs:SoftwareConfig",
        "OS::Heat::TestResource": "delay:TestResource",
        "OS::Heat::Value": "value:NamedValue",
    }
)
