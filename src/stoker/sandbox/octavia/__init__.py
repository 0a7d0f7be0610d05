"""Octavia, the load balancer service."""

from stoker.sandbox.octavia import balancers, listeners, pools, settings
from stoker.sandbox.octavia.api import service

__all__ = ["balancers", "listeners", "pools", "service", "settings"]
