"""Formats hosts as an inventory file for Ansible's `yaml` plugin, which also reads JSON."""

import re
from collections.abc import Callable, Sequence

import yaml

from stoker.model.values import Value
from stoker.stacks import Host

_JINJA = re.compile(r"\{[{%#]|#jinja2")


class _Unsafe(str):
    """Text that Ansible must not evaluate as a template."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", text, '"'))


def inventory_yaml(hosts: Sequence[Host]) -> str:
    return yaml.dump(_inventory(hosts, _Unsafe), Dumper=_Dumper, sort_keys=False)


def inventory_json(hosts: Sequence[Host]) -> dict[str, Value]:
    return _inventory(hosts, lambda text: {"__ansible_unsafe": text})


def _inventory(hosts: Sequence[Host], unsafe: Callable[[str], Value]) -> dict[str, Value]:
    def literal(text: str) -> Value:
        return unsafe(text) if _JINJA.search(text) else text

    variables: dict[str, Value] = {}
    groups: dict[str, Value] = {}
    for host in hosts:
        variables[host.name] = {
            **({"ansible_host": host.addresses[0]} if host.addresses else {}),
            "stoker_stack": host.stack,
            "stoker_path": literal(host.path),
            "stoker_id": literal(host.id),
            "stoker_name": literal(host.server_name),
            "stoker_addresses": host.addresses,
        }
        # Each group lists its hosts itself, so that the inventories of two stacks can be combined.
        for group in host.groups:
            groups.setdefault(group, {"hosts": {}})["hosts"][host.name] = {}
    return {"all": {"hosts": variables, "children": groups}}
