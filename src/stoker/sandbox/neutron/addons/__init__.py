"""Extensions that the lab lacks. They follow Neutron's API reference and are proven nowhere else."""

from stoker.sandbox.neutron.addons import firewall, l2_gateway, mirroring, service_chains, vpn

__all__ = ["firewall", "l2_gateway", "mirroring", "service_chains", "vpn"]
