"""Extensions that the lab lacks, so that no contract test can check them."""

from stoker.sandbox.neutron.addons import firewall, l2_gateway, mirroring, service_chains, vpn

__all__ = ["firewall", "l2_gateway", "mirroring", "service_chains", "vpn"]
