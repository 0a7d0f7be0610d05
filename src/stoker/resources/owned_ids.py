"""The IDs of the cloud objects that belong to a resource."""

import re

from stoker.model.instance import Instance

BORROWS_ITS_ID = re.compile("(Attachment|Association|RouteSet|RouterGateway)$")
"""The types whose physical ID is the ID of an object that they only link to."""


def owned_ids(instance: Instance) -> list[str]:
    if instance.external or BORROWS_ITS_ID.search(instance.kind):
        return []
    ids = [instance.physical_id, *(intent.id for intent in instance.intents.values())]
    if instance.kind == "OS::Designate::Record":  # One value in a record set, after the set's ID.
        ids.append((instance.physical_id or "").partition(":")[0])
    # The container for its guest's metadata or signals.
    if container := instance.data.get("swift"):
        ids.append(container["name"])
    return [id for id in ids if id]
