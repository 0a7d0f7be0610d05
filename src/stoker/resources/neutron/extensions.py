"""The Neutron extensions that types and properties need."""

from collections import defaultdict

from stoker.model.resource import TypeCatalogue
from stoker.resources.neutron.base import Networking
from stoker.resources.neutron.extension_needs import OF_CREATION, OF_PROPERTIES


def needed_by(catalogue: TypeCatalogue) -> dict[str, list[str]]:
    """By extension: the types that need it, and then the properties, as `TYPE.property`."""
    users: dict[str, list[str]] = defaultdict(list)
    for name in catalogue.names():
        type = catalogue.get(name)
        if isinstance(type, Networking) and type.extension:
            users[type.extension].append(name)
    for name, extension in OF_CREATION.items():
        users[extension].append(name)
    for extension, properties in OF_PROPERTIES.items():
        users[extension] += [f"OS::Neutron::{name}" for name in properties]
    return dict(sorted(users.items()))
