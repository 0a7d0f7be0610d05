"""Aodh's alarms, and CloudWatch alarms implemented on Aodh."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Aodh::Alarm": "threshold:Threshold",
        "AWS::CloudWatch::Alarm": "threshold:CloudWatch",
        "OS::Aodh::CompositeAlarm": "rules:Composite",
        "OS::Aodh::EventAlarm": "rules:Event",
        "OS::Aodh::GnocchiAggregationByMetricsAlarm": "rules:ByMetrics",
        "OS::Aodh::GnocchiAggregationByResourcesAlarm": "rules:ByResources",
        "OS::Aodh::GnocchiResourcesAlarm": "rules:OneResource",
        "OS::Aodh::LBMemberHealthAlarm": "rules:MemberHealth",
        "OS::Aodh::PrometheusAlarm": "rules:Prometheus",
    }
)
