"""A plan warns when a guest that must signal has no way to its URL."""

import pytest

from stoker.model.errors import TemplateError
from tests.preview.shop import group, network, router, server, tcp
from tests.support.world import attr, hot, ref, resource


def waiting(*without, **changed):
    resources = {
        "router": router(),
        **network("front", "10.1.0.0/24"),
        "group": group(),
        "handle": resource("OS::Heat::SwiftSignalHandle"),
        "booted": resource("OS::Heat::SwiftSignal", handle=ref("handle"), timeout=60),
        "guest": server(
            {"network": ref("front")},
            security_groups=[ref("group")],
            user_data_format="RAW",
            user_data=attr("handle", "curl_cli"),
        ),
    }
    return hot({name: body for name, body in (resources | changed).items() if name not in without})


def warnings(world, template):
    messages = (diagnostic.message for diagnostic in world.plan(template).diagnostics)
    return [message for message in messages if "must signal" in message]


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        (waiting("front_link"), "no router has an interface at the gateway of subnet front_subnet"),
        (waiting(router=resource("OS::Neutron::Router")), "and no external gateway"),
        (waiting(group=group(tcp(22, direction="egress"))), "no rule of security group group"),
    ],
)
def test_the_warning_names_what_stops_the_guest(world, template, reason):
    [warning] = warnings(world, template)
    assert warning.startswith("guest must signal to http") and reason in warning


def test_there_is_no_warning_with_a_way_out_or_with_nobody_waiting(world):
    assert warnings(world, waiting()) == []
    assert warnings(world, waiting("front_link", "booted")) == []


def test_a_deployment_needs_a_way_unless_it_sends_no_signal(world):
    def template(transport):
        guest = server({"network": ref("front")}, user_data_format="SOFTWARE_CONFIG")
        config = resource("OS::Heat::SoftwareConfig", group="script", config="true")
        given = {"server": ref("guest"), "config": ref("config"), "signal_transport": transport}
        deploy = resource("OS::Heat::SoftwareDeployment", **given)
        return waiting("front_link", "booted", "handle", guest=guest, config=config, deploy=deploy)

    assert len(warnings(world, template("TEMP_URL_SIGNAL"))) == 1
    assert warnings(world, template("NO_SIGNAL")) == []


def test_strict_makes_the_warning_an_error(world):
    with pytest.raises(TemplateError, match="must signal"):
        world.plan(waiting("front_link"), strict=True)
