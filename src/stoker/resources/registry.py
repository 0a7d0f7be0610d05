"""The catalogue: finds a type's schema and class by its name, and loads both on first use."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

from stoker.model.cloud import Cloud
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import StokerError
from stoker.model.resource import ResourceType
from stoker.model.schema import Schema
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.model.values import NamedId, Properties
from stoker.resources.family import Family

ENTRY_POINTS = "stoker.resource_types"

_HOME = Path(__file__).parent
_ALIASES = {
    "OS::Metering::Alarm": "OS::Aodh::Alarm",
    **{
        f"OS::Ceilometer::{alarm}": f"OS::Aodh::{alarm}"
        for alarm in (
            "Alarm",
            "CombinationAlarm",
            "GnocchiAggregationByMetricsAlarm",
            "GnocchiAggregationByResourcesAlarm",
            "GnocchiResourcesAlarm",
        )
    },
}
_RETIRED = (
    "OS::Aodh::CombinationAlarm",
    "OS::Heat::HARestarter",
    "OS::Monasca::",
    "OS::Sahara::",
    "OS::Senlin::",
    "OS::Vitrage::",
)


class Retired(ResourceType):
    """A type whose service was retired from OpenStack. As in Heat, it creates nothing."""

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield PropertyIssue(f"{self.name} is retired and creates nothing", severity="warning")


class Registry:
    def __init__(self) -> None:
        self._loaded: dict[str, ResourceType] = {}

    def names(self) -> list[str]:
        return sorted({*self._schema_files, *self._plugins})

    def get(self, name: str) -> ResourceType | None:
        if name not in self._loaded:
            kind = _ALIASES.get(name, name.replace("OS::Quantum::", "OS::Neutron::"))
            found = self._load(name) if kind == name else self.get(kind)
            if found is None:
                return None
            self._loaded[name] = found
        return self._loaded[name]

    def is_built(self, name: str) -> bool:
        found = self.get(name)
        return found is not None and type(found) is not ResourceType

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        finder = self._imported("lookups", kind)
        # If this kind has no lookup, the value is sent to the cloud unchanged.
        id = await finder(cloud, name) if finder else name
        return id if isinstance(id, NamedId) else str(id)

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int | None]:
        reader = self._imported("quotas", service)
        return dict(await reader(cloud)) if reader else {}

    def _load(self, name: str) -> ResourceType | None:
        if name == PROVIDER_TEMPLATE:
            schema = Schema(unknown_properties="allowed", any_attribute=True)
        elif name in self._schema_files:
            content = self._schema_files[name].read_bytes()
            schema = Schema.from_data(yaml.load(content, yaml.CSafeLoader))
        else:
            return self._load_plugin(name)
        fallback = Retired if name.startswith(_RETIRED) else ResourceType
        behaviour: type[ResourceType] = self._imported("types", name) or fallback
        return behaviour(name, schema)

    def _load_plugin(self, name: str) -> ResourceType | None:
        if name not in self._plugins:
            return None
        entry = self._plugins[name]
        hint = "Repair or uninstall the package that provides it."
        try:
            found = entry.load()
        except Exception as error:
            message = f"the type {name} cannot be loaded from {entry.value}: {error}"
            raise StokerError(message, hint=hint) from error
        if not isinstance(found, ResourceType) or found.name != name:
            raise StokerError(f"{entry.value} is not a resource type named {name}", hint=hint)
        return found

    def _imported(self, table: str, key: str) -> Any:
        for package, family in self._families.items():
            if target := getattr(family, table).get(key):
                module, _, attribute = target.partition(":")
                return getattr(import_module(f"{package}.{module}"), attribute)
        return None

    @cached_property
    def _families(self) -> dict[str, Family]:
        packages = (f"{__package__}.{file.parent.name}" for file in _HOME.glob("*/__init__.py"))
        return {name: getattr(import_module(name), "FAMILY", Family()) for name in sorted(packages)}

    @cached_property
    def _schema_files(self) -> dict[str, Path]:
        """`neutron/LBaaS.Pool.yaml` is the schema of `OS::Neutron::LBaaS::Pool`."""
        files = {}
        for file in _HOME.glob("schemas/*/*.yaml"):
            folder = file.parent.name
            prefix = "AWS" if folder == "aws" else f"OS::{folder.capitalize()}"
            files[f"{prefix}::{file.stem.replace('.', '::')}"] = file
        return files

    @cached_property
    def _plugins(self) -> dict[str, Any]:
        # Reading all installed packages' metadata is slow, so do it only for an unknown name.
        from importlib.metadata import entry_points

        return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}
