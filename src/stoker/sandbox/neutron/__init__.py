"""Neutron, the networking service."""

from stoker.sandbox.core import Service

service = Service("network")
