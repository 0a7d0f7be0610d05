"""Gives resources and parameters readable names, which do not depend on the order of listings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from stoker.operations.from_cloud.kinds import POSITIONS, RULE
from stoker.operations.from_cloud.project import Project
from stoker.resources.designate.zone import RECORD_SET
from stoker.resources.neutron.port_roles import Role
from stoker.sweep.kinds import FORWARDING, INTERFACE, VOLUME_ATTACHMENT, Item

_LONGEST = 60
_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_NOUNS = {
    INTERFACE: "interface",
    RULE: "rule",
    VOLUME_ATTACHMENT: "attachment",
    FORWARDING: "forwarding",
    RECORD_SET: "record",
    "health monitor": "monitor",
}


def slug(text: str) -> str:
    """Lower-case ASCII words joined by underscores, with no accents and no IDs."""
    letters = unicodedata.normalize("NFKD", _ID.sub(" ", text))
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return "_".join(re.findall("[a-z0-9]+", unaccented.lower()))[:_LONGEST].rstrip("_")


class UniqueNames:
    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: dict[str, count[int]] = {}

    def take(self, wanted: Sequence[str]) -> list[str]:
        """The first to want a name gets it. The others get a number, which no one else wants."""
        reserved, names = set(wanted), []
        for base in wanted:
            name, numbers = base, self._numbers.setdefault(base, count(2))
            while name in self._taken or (name != base and name in reserved):
                name = f"{base}_{next(numbers)}"
            self._taken.add(name)
            names.append(name)
        return names


def resource_names(
    project: Project, items: Iterable[Item], given: Mapping[Item, str]
) -> dict[Item, str]:
    """An object with no name of its own is named after the object that it serves."""
    unnamed = dict.fromkeys(sorted(items, key=lambda i: (POSITIONS[i.kind], i.created or 0, i.id)))
    own = {item: _own_name(project, item, given) for item in unnamed}
    names: dict[Item, str] = {}
    unique = UniqueNames()
    while unnamed:
        wanted = {}
        for item in unnamed:
            namesake = None if own[item] else _namesake(project, item)
            if namesake not in unnamed:
                prefix = names.get(namesake) or slug(namesake.name) if namesake else ""
                wanted[item] = own[item] or _derived(prefix, item)
        kinds = Counter(name for name, _ in {(name, item.kind) for item, name in wanted.items()})
        distinct = [_usable(name, item, kinds[name] > 1) for item, name in wanted.items()]
        names |= zip(wanted, unique.take(distinct), strict=True)
        unnamed = {item: None for item in unnamed if item not in wanted}
    return names


def _noun(item: Item) -> str:
    return _NOUNS.get(item.kind) or slug(item.kind)


def _own_name(project: Project, item: Item, given: Mapping[Item, str]) -> str:
    if item in given:
        is_plain = re.fullmatch(r"[\w-]+", given[item], re.ASCII) and not _ID.search(given[item])
        return given[item] if is_plain else slug(given[item])
    if item.kind == RECORD_SET:
        label = item.name.removesuffix(project.parents[item].name).replace("*", "wildcard")
        return slug(f"{label or 'apex'} {item.body['type']} record")
    return "" if item.kind in ("floating IP", FORWARDING) else slug(item.name)


def _derived(prefix: str, item: Item) -> str:
    if item.kind == "floating IP":
        prefix = prefix.removesuffix("_port")
    return f"{prefix}_{_noun(item)}".removeprefix("_")


def _usable(name: str, item: Item, is_ambiguous: bool) -> str:
    noun = _noun(item)
    if not name[0].isalpha():
        return f"{noun}_{name}"
    needs_noun = (is_ambiguous or name.lower() in _YAML_WORDS) and not name.endswith(noun)
    return f"{name}_{noun}" if needs_noun else name


def _namesake(project: Project, item: Item) -> Item | None:
    get, body = project.get, item.body
    if item.kind in ("floating IP", "trunk"):
        use = project.port_uses.get(body["port_id"])
        if use and use.role is Role.VIP:
            return get("load balancer", use.device_id)
        return get("port", body["port_id"])
    if item.kind == INTERFACE:
        return get("subnet", body["fixed_ips"][0]["subnet_id"]) if body["fixed_ips"] else None
    if item.kind == VOLUME_ATTACHMENT:
        return get("volume", project.known[item]["volume_id"])
    if item.kind == RULE:
        return get("security group", body["security_group_id"])
    if item.kind in ("port", "subnet"):
        return get("server", body.get("device_id")) or get("network", body["network_id"])
    return project.parents.get(item)
