"""Octavia, the load balancer service."""

from stoker.sandbox.octavia import assumed, balancers, listeners, pools, settings
from stoker.sandbox.octavia.api import service

__all__ = ["assumed", "balancers", "listeners", "pools", "service", "settings"]
