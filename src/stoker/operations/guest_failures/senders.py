"""Finds the servers that were given a wait handle's URL."""

import json
import re
from collections.abc import Sequence

from stoker.engine.inventory import Inventory
from stoker.model.instance import Instance, Phase
from stoker.model.values import reveal
from stoker.resources.heat.configs import SoftwareConfig
from stoker.resources.nova.server_base import ServerBase


def servers_given(inventory: Inventory, urls: Sequence[str]) -> list[str]:
    """Their IDs, in the order of their paths. A URL may arrive through configs and deployments."""
    current = [
        instance
        for instance in sorted(inventory, key=lambda instance: instance.path)
        if instance.phase is Phase.CURRENT and instance.physical_id and not instance.is_scope
    ]
    texts = {instance: _inputs_as_text(instance) for instance in current}
    found, clues = set[str](), set(urls)
    while clues:
        # One handle's URL may be the start of another's.
        pattern = re.compile(rf"(?:{'|'.join(map(re.escape, clues))})(?![\w.%-])")
        holders = [instance for instance, text in texts.items() if pattern.search(text)]
        clues = set()
        for instance in holders:
            del texts[instance]
            type, id = inventory.type_of(instance), instance.physical_id or ""
            if isinstance(type, ServerBase):
                found.add(id)
            elif type.awaits_guest_in:
                found.add(reveal(instance.properties[type.awaits_guest_in]))
            elif isinstance(type, SoftwareConfig):
                clues.add(id)
    in_order = [instance.physical_id for instance in current if instance.physical_id in found]
    return [*filter(None, in_order), *sorted(found.difference(in_order))]


def _inputs_as_text(instance: Instance) -> str:
    return json.dumps(reveal([instance.properties, instance.metadata]), default=str)
