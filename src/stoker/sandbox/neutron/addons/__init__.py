"""Neutron extensions that the lab lacks. No contract test can check them."""

from stoker.sandbox.neutron.addons import firewall, l2_gateway, mirroring, service_chains, vpn

__all__ = ["firewall", "l2_gateway", "mirroring", "service_chains", "vpn"]
