"""The types that Stoker implements itself: nested stacks, groups, configs and signals."""

from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.resources.family import Family

FAMILY = Family(
    types={
        PROVIDER_TEMPLATE: "nested:ProviderTemplate",
        "AWS::AutoScaling::AutoScalingGroup": "scaling_groups:CloudFormationGroup",
        "AWS::AutoScaling::LaunchConfiguration": "launch_configuration:LaunchConfiguration",
        "AWS::AutoScaling::ScalingPolicy": "scaling_policy:CloudFormationPolicy",
        "AWS::CloudFormation::Stack": "nested:CloudFormationStack",
        "AWS::CloudFormation::WaitCondition": "wait_conditions:CloudFormationWaitCondition",
        "AWS::CloudFormation::WaitConditionHandle": "handles:CloudFormationHandle",
        "AWS::IAM::AccessKey": "access:AccessKey",
        "AWS::IAM::User": "access:User",
        "OS::Heat::AccessPolicy": "access:AccessPolicy",
        "OS::Heat::AutoScalingGroup": "scaling_groups:AutoScalingGroup",
        "OS::Heat::CloudConfig": "configs:CloudConfig",
        "OS::Heat::Delay": "delay:Delay",
        "OS::Heat::DeployedServer": "deployed_server:DeployedServer",
        "OS::Heat::InstanceGroup": "scaling_groups:InstanceGroup",
        "OS::Heat::MultipartMime": "configs:MultipartMime",
        "OS::Heat::None": "value:Nothing",
        "OS::Heat::RandomString": "random_string:RandomString",
        "OS::Heat::ResourceChain": "resource_group:ResourceChain",
        "OS::Heat::ResourceGroup": "resource_group:ResourceGroup",
        "OS::Heat::ScalingPolicy": "scaling_policy:ScalingPolicy",
        "OS::Heat::SoftwareComponent": "configs:SoftwareComponent",
        "OS::Heat::SoftwareConfig": "configs:SoftwareConfig",
        "OS::Heat::SoftwareDeployment": "deployment:SoftwareDeployment",
        "OS::Heat::SoftwareDeploymentGroup": "deployment_group:SoftwareDeploymentGroup",
        "OS::Heat::SoftwareDeployments": "deployment_group:SoftwareDeploymentGroup",
        "OS::Heat::Stack": "nested:Stack",
        "OS::Heat::StructuredConfig": "configs:SoftwareConfig",
        "OS::Heat::StructuredDeployment": "deployment:SoftwareDeployment",
        "OS::Heat::StructuredDeploymentGroup": "deployment_group:StructuredDeploymentGroup",
        "OS::Heat::StructuredDeployments": "deployment_group:StructuredDeploymentGroup",
        "OS::Heat::SwiftSignal": "wait_conditions:WaitCondition",
        "OS::Heat::SwiftSignalHandle": "handles:SwiftSignalHandle",
        "OS::Heat::TestResource": "delay:TestResource",
        "OS::Heat::UpdateWaitConditionHandle": "handles:UpdateHandle",
        "OS::Heat::Value": "value:NamedValue",
        "OS::Heat::WaitCondition": "wait_conditions:WaitCondition",
        "OS::Heat::WaitConditionHandle": "handles:WaitConditionHandle",
    }
)
