"""Nova: servers with their ports and volumes, key pairs, flavors, groups, hosts and quotas."""

from stoker.sandbox.nova import actions, boot, hosts, keypairs, servers
from stoker.sandbox.nova.api import service

__all__ = ["actions", "boot", "hosts", "keypairs", "servers", "service"]
