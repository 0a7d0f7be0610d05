import pytest

from stoker.stacks import TemplateError
from tests.resources.lifecycle.cases.neutron_extensions import VPN_AND_FIREWALL
from tests.support.world import attr, hot, resource

WITHOUT_CONNECTION = "{tunnel: null, firewall: null, vpn: {name: ours, description: first}}"


def template(*patches):
    return hot(VPN_AND_FIREWALL.resources(*patches), {"vpn": attr("vpn", "show")})


def test_a_service_without_a_connection_is_created_whole_and_changed_only_by_replacement(world):
    assert world.up(template(WITHOUT_CONNECTION))["vpn"]["description"] == "first"
    changed = template(WITHOUT_CONNECTION, "vpn: {description: second}")
    with pytest.raises(TemplateError, match="until it has a connection"):
        world.up(changed)
    assert world.up(changed, replace=["vpn"])["vpn"]["description"] == "second"


def test_sha1_gets_a_warning(world):
    plan = world.plan(hot({"ike": resource("OS::Neutron::IKEPolicy", auth_algorithm="sha1")}))
    assert ["sha1" in warning.message for warning in plan.diagnostics] == [True]


def test_a_change_to_a_connection_is_drift_although_no_update_repairs_it(world):
    world.up(template())
    path = f"/v2.0/vpn/ipsec-site-connections/{world.ids()['tunnel']}"
    changes = {"mtu": 1300, "peer_cidrs": ["0.0.0.0/0"]}
    world.sandbox.call("network", "PUT", path, {"ipsec_site_connection": changes})
    [drift] = world.drift()
    assert {change.name for change in drift.properties} == changes.keys()
