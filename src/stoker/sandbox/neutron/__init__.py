"""Neutron, the networking service. Importing a module registers its routes."""

from stoker.sandbox.neutron import (
    addons,
    discovery,
    floating_ips,
    metering,
    qos,
    rbac,
    seed,
    trunks,
)
from stoker.sandbox.neutron.api import service

__all__ = [
    "addons",
    "discovery",
    "floating_ips",
    "metering",
    "qos",
    "rbac",
    "seed",
    "service",
    "trunks",
]
