"""Mistral's workflows, cron triggers and external resources."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Mistral::Workflow": "workflow:Workflow",
        "OS::Mistral::CronTrigger": "trigger:CronTrigger",
        "OS::Mistral::ExternalResource": "external:ExternalResource",
    },
    lookups={"workflow": "workflow:by_name"},
)
