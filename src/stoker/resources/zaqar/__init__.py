"""Zaqar's queues and subscriptions."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Zaqar::Queue": "queue:Queue",
        "OS::Zaqar::SignedQueueURL": "queue:SignedUrl",
        "OS::Zaqar::Subscription": "subscription:Subscription",
        "OS::Zaqar::MistralTrigger": "subscription:MistralTrigger",
    }
)
