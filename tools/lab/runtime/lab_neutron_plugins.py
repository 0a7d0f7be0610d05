"""Drivers for Neutron's VPN, firewall and tap plug-ins. Each reports what an agent would."""

import threading

from neutron_fwaas.services.firewall.service_drivers.agents import agents as firewall
from neutron_lib import constants
from neutron_lib.context import get_admin_context
from neutron_taas.services.taas.service_drivers import taas_rpc
from neutron_vpnaas.services.vpn.service_drivers import ipsec

AGENT_DELAY = 1.0


def report_later(callback, *arguments):
    """Wait first, so that the request commits and a client can see the pending status."""
    threading.Timer(AGENT_DELAY, callback, [get_admin_context(), *arguments]).start()


class VpnDriver(ipsec.IPsecVPNDriver):
    """A service becomes ACTIVE with its first connection, which stays DOWN: it has no peer."""

    def create_rpc_conn(self):
        self.agent_rpc = self

    def vpnservice_updated(self, context, router_id):
        pass

    def create_ipsec_site_connection(self, context, connection):
        down = {"status": constants.DOWN, "updated_pending_status": True}
        service = {
            "id": connection["vpnservice_id"],
            "status": constants.ACTIVE,
            "updated_pending_status": True,
            "ipsec_site_connections": {connection["id"]: down},
        }
        report_later(self.service_plugin.update_status_by_agent, [service])


class FirewallDriver(firewall.FirewallAgentDriver):
    def __init__(self, service_plugin):
        super().__init__(service_plugin)
        self.agent_rpc = FirewallAgent(self.firewall_db)

    def start_rpc_listener(self):
        firewall.register_objects()
        return []


class FirewallAgent:
    def __init__(self, firewall_db):
        self._plugin = firewall.FirewallAgentCallbacks(firewall_db)

    def update_firewall_group(self, context, payload):
        group = firewall.rpc_serial.rpc_payload_to_legacy_dict(payload)
        status = constants.INACTIVE if group.get("last-port") else constants.ACTIVE
        report_later(self._plugin.set_firewall_group_status, group["id"], status)

    create_firewall_group = update_firewall_group


class TapDriver:
    def __init__(self, service_plugin):
        self._plugin = taas_rpc.TaasCallbacks(self, service_plugin)

    def create_tap_service_postcommit(self, context):
        report_later(self._plugin.set_tap_service_status, context.tap_service, constants.ACTIVE)

    def delete_tap_service_precommit(self, context):
        report_later(self._plugin.set_tap_service_status, context.tap_service, constants.INACTIVE)

    def create_tap_flow_postcommit(self, context):
        report_later(self._plugin.set_tap_flow_status, context.tap_flow, constants.ACTIVE)

    def delete_tap_flow_precommit(self, context):
        report_later(self._plugin.set_tap_flow_status, context.tap_flow, constants.INACTIVE)

    def _ignore(self, context):
        pass

    create_tap_service_precommit = delete_tap_service_postcommit = _ignore
    create_tap_flow_precommit = delete_tap_flow_postcommit = _ignore
