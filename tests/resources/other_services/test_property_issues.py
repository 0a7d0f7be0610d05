"""The property issues that `check` reports beyond schema validation."""

import pytest

from stoker.resources import catalogue
from stoker.template import check
from tests.support.world import hot, resource, source_of

POOL = {"protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN"}
MONITOR = {"pool": "p", "delay": 1, "timeout": 1, "max_retries": 1}
RULE = {"l7policy": "p", "compare_type": "REGEX", "value": "v"}
V1 = {"protocol": "TCP", "subnet": "s", "lb_method": "SOURCE_IP", "vip": {"protocol_port": 1}}
ELASTIC = {"AvailabilityZones": ["nova"], "Listeners": []}
CHECK = dict.fromkeys(("HealthyThreshold", "UnhealthyThreshold", "Interval", "Timeout"), 1)
BINARY = {"payload_content_type": "application/octet-stream"}
SECONDARY = {"name": "a.b.", "type": "SECONDARY"}
ELB = "AWS::ElasticLoadBalancing::LoadBalancer"

ERRORS = [
    ("OS::Octavia::Pool", POOL, "needs a listener or a loadbalancer"),
    ("OS::Octavia::Pool", POOL | {"session_persistence": {"type": "APP_COOKIE"}}, "cookie_name"),
    ("OS::Octavia::L7Policy", {"listener": "l", "action": "REDIRECT_TO_URL"}, "needs redirect_url"),
    ("OS::Octavia::L7Rule", RULE | {"type": "HEADER"}, "needs a key"),
    ("OS::Octavia::Quota", {"project": "p"}, "at least one"),
    (ELB, ELASTIC | {"HealthCheck": CHECK | {"Target": "80"}}, "not valid"),
    ("OS::Swift::Container", {"name": "a/b"}, "slash"),
    ("OS::Designate::Zone", SECONDARY, "needs masters"),
    ("OS::Barbican::Secret", BINARY | {"payload": "eA=="}, "payload_content_encoding"),
    (
        "OS::Barbican::Secret",
        BINARY | {"payload": "short", "payload_content_encoding": "base64"},
        "base64",
    ),
    ("OS::Barbican::RSAContainer", {"public_key_ref": "a", "private_key_ref": "a"}, "twice"),
    ("OS::Barbican::Order", {"type": "key", "algorithm": "aes"}, "needs algorithm and bit_length"),
    ("OS::Keystone::User", {"roles": [{"role": "member"}]}, "either a project or a domain"),
]
WARNINGS = [
    ("OS::Octavia::HealthMonitor", MONITOR | {"type": "TCP", "url_path": "/"}, "no effect"),
    ("OS::Neutron::LBaaS::LoadBalancer", {"vip_subnet": "s"}, "OS::Octavia::LoadBalancer"),
    ("OS::Neutron::LBaaS::LoadBalancer", {"vip_subnet": "s", "colour": "red"}, "colour"),
    ("OS::Neutron::Pool", V1 | {"monitors": ["a", "b"]}, "only the first"),
    ("OS::Neutron::Pool", V1 | {"provider": "haproxy"}, "default is used"),
    (ELB, ELASTIC | {"SecurityGroups": ["g"]}, "SecurityGroups has no effect"),
    ("AWS::S3::Bucket", {"AccessControl": "PublicReadWrite"}, "anonymous"),
    ("OS::Designate::Zone", SECONDARY | {"primaries": ["192.0.2.1"], "ttl": 5}, "no effect"),
]


def said(kind, properties, severity):
    diagnostics = check(source_of(hot({"it": resource(kind, **properties)})), catalogue())
    return " ".join(str(each) for each in diagnostics if each.severity == severity)


@pytest.mark.parametrize(("kind", "properties", "words"), ERRORS)
def test_an_invalid_property_is_an_error(kind, properties, words):
    assert words in said(kind, properties, "error")


@pytest.mark.parametrize(("kind", "properties", "words"), WARNINGS)
def test_a_property_without_effect_gets_a_warning(kind, properties, words):
    assert words in said(kind, properties, "warning")
    assert said(kind, properties, "error") == ""
