"""A plan says how it changes who can reach what, and the applied stack agrees with it."""

import pytest

from stoker.preview.exposure import describe_changes
from stoker.preview.forecast import Forecast, read_live
from tests.preview.shop import (
    balanced,
    floating,
    forwarded,
    from_group,
    group,
    network,
    port,
    server,
    shop,
    tcp,
)
from tests.support.world import attr, hot, ref, resource, unknown_value


def live(world):
    async def read():
        workspace = world.stacks._workspace
        cloud = await workspace.connect()
        stack = workspace.find_in_project(cloud, world.name)
        return await read_live(workspace.session(stack, cloud))

    return world.run(read())


def checked_exposure(world, resources, **given):
    """The plan's exposure, which must equal the difference that applying the plan makes."""
    planned, before = world.plan(hot(resources), **given).exposure, live(world)
    world.up(hot(resources), allow_data_loss=True, **given)
    happened = describe_changes(Forecast(before, live(world)), set())
    assert planned == [sentence.text for sentence in happened]
    return planned


def rule(group_name, **fields):
    return resource("OS::Neutron::SecurityGroupRule", security_group=ref(group_name), **fields)


def association(address, port_id):
    kind = "OS::Neutron::FloatingIPAssociation"
    return resource(kind, depends_on="front_link", floatingip_id=ref(address), port_id=port_id)


OFFICE = {"remote_ip_prefix": "203.0.113.0/24"}
OPEN_PORT = resource("OS::Neutron::Port", network=ref("front"), port_security_enabled=False)
APP_PORT = attr("app", "addresses", ref("front"), 0, "port")

CHANGES = {
    "a new rule": (
        shop(),
        shop(web_group=group(tcp(443), tcp(22))),
        ["opens tcp/22 on web to 0.0.0.0/0"],
    ),
    "a rule resource": (
        shop(),
        shop(ssh=rule("web_group", **tcp(22, **OFFICE))),
        ["opens tcp/22 on web to 203.0.113.0/24"],
    ),
    "a wider range": (
        shop(),
        shop(web_group=group(tcp(440, 450))),
        ["opens tcp/440-442 on web to 0.0.0.0/0", "opens tcp/444-450 on web to 0.0.0.0/0"],
    ),
    "a narrower source": (
        shop(),
        shop(web_group=group(tcp(443, **OFFICE))),
        ["cuts db and app off from web:443", "closes tcp/443 on web to 0.0.0.0/0"],
    ),
    "an open rule with no way in": (
        shop(),
        shop(db_group=group(tcp(5432))),
        ["opens tcp/5432 on db to web"],
    ),
    "a lost rule": (shop(), shop(db_group=group()), ["cuts app off from db:5432"]),
    "a rule that moves into its group": (
        shop(ssh=rule("web_group", **tcp(22))),
        shop(web_group=group(tcp(443), tcp(22))),
        [],
    ),
    "an egress rule": (
        shop("db"),
        shop("db", web_group=group(tcp(443), tcp(443, direction="egress"))),
        [
            "cuts web off from the internet on icmp",
            "cuts web off from the internet on tcp/1-442",
            "cuts web off from the internet on tcp/444-65535",
            "cuts web off from the internet on all udp",
            "cuts web off from app:8080",
        ],
    ),
    "a lost interface": (
        shop(),
        shop("back_link"),
        [
            "cuts app off from db:5432",
            "cuts db off from the internet",
            "cuts db off from web:443",
        ],
    ),
    "a new gateway": (
        shop("address", router=resource("OS::Neutron::Router")),
        shop(),
        ["opens tcp/443 on web to 0.0.0.0/0", "lets db, app and web reach the internet"],
    ),
    "a server joins a group": (
        shop(),
        shop(web_port=port("front", ["web_group", "app_group"])),
        ["opens tcp/5432 on db to web"],
    ),
    "an association with a new server": (
        shop("app", spare=floating(), app_group=group(tcp(22))),
        shop(spare=floating(), app_group=group(tcp(22)), join=association("spare", APP_PORT)),
        ["opens tcp/22 on app to 0.0.0.0/0", "opens tcp/5432 on db to app"],
    ),
    "no port security": (
        shop("db", "app", "app_group", "db_group"),
        shop("db", "app", "app_group", "db_group", web_port=OPEN_PORT),
        ["opens all traffic on web to 0.0.0.0/0"],
    ),
    "a port that is down": (
        shop("db"),
        shop("db", web_port=port("front", ["web_group"], admin_state_up=False)),
        [
            "cuts web off from app:8080",
            "cuts web off from the internet",
            "cuts app off from web:443",
            "closes tcp/443 on web to 0.0.0.0/0",
        ],
    ),
    "a replaced port": (
        shop(),
        shop(web_port=port("front", ["web_group"], mac_address="fa:16:3e:00:00:07", name="new")),
        [],
    ),
    "a renumbered subnet": (shop(), shop(**network("back", "10.3.0.0/24")), []),
    "a port forwarding": (
        shop("db", "app", **forwarded(2222, 21)),
        shop("db", "app", **forwarded()),
        ["opens tcp/22 on bastion to 0.0.0.0/0 through tcp/2222 of floating IP shared"],
    ),
    "a load balancer": (
        shop("db", app_group=balanced()["app_group"]),
        shop("db", **balanced(["203.0.113.0/24"])),
        [
            "opens tcp/8080 on app to 203.0.113.0/24 through tcp/80 of lb",
            "opens tcp/80 on lb to 203.0.113.0/24",
            "opens tcp/8080 on app to lb",
        ],
    ),
    "a member behind a closed group": (
        shop("db", **balanced(family="OS::Neutron::LBaaS")),
        shop("db", **balanced(family="OS::Neutron::LBaaS") | {"app_group": group()}),
        [
            "cuts lb and web off from app:8080",
            "closes tcp/8080 on app to 0.0.0.0/0 through tcp/80 of lb",
        ],
    ),
    "a deleted server": (
        shop(),
        shop("web", "web_port", "address"),
        ["closes tcp/443 on web to 0.0.0.0/0"],
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change(world, name):
    before, after, expected = CHANGES[name]
    world.up(hot(before))
    assert sorted(checked_exposure(world, after)) == sorted(expected)


def test_a_new_stack(world):
    world.up(hot({}))
    assert checked_exposure(world, shop(web_group=group(tcp(443), tcp(22, **OFFICE)))) == [
        "opens tcp/22 on web to 203.0.113.0/24",
        "opens tcp/443 on web to 0.0.0.0/0",
        "opens tcp/8080 on app to web",
        "opens tcp/5432 on db to app",
    ]


def test_aws_types(world):
    def aws(kind, **properties):
        return resource(f"AWS::EC2::{kind}", **properties)

    def ingress(number):
        return {"IpProtocol": "tcp", "FromPort": number, "ToPort": number, "CidrIp": "0.0.0.0/0"}

    listener = {"LoadBalancerPort": "80", "InstancePort": "8080", "Protocol": "HTTP"}
    resources = {
        "vpc": aws("VPC", CidrBlock="10.5.0.0/16"),
        "subnet": aws("Subnet", VpcId=ref("vpc"), CidrBlock="10.5.1.0/24"),
        "table": aws("RouteTable", VpcId=ref("vpc")),
        "join": aws(
            "SubnetRouteTableAssociation", RouteTableId=ref("table"), SubnetId=ref("subnet")
        ),
        "gateway": aws("InternetGateway"),
        "attach": aws("VPCGatewayAttachment", VpcId=ref("vpc"), InternetGatewayId=ref("gateway")),
        "group": aws(
            "SecurityGroup",
            GroupDescription="web",
            SecurityGroupIngress=[ingress("22"), ingress("8080")],
        ),
        "web": aws(
            "Instance",
            ImageId="cirros",
            InstanceType="m1.tiny",
            SubnetId=ref("subnet"),
            SecurityGroupIds=[ref("group")],
        ),
        "eip": aws("EIP"),
        "bind": aws("EIPAssociation", InstanceId=ref("web"), EIP=ref("eip")),
        "elb": resource(
            "AWS::ElasticLoadBalancing::LoadBalancer",
            AvailabilityZones=["nova"],
            Listeners=[listener],
            Instances=[ref("web")],
        ),
    }
    world.up(hot({}))
    assert checked_exposure(world, resources) == [
        "opens tcp/22 on web to 0.0.0.0/0",
        "opens tcp/8080 on web to 0.0.0.0/0",
        "opens tcp/80 on elb to web",
        "opens tcp/8080 on web to elb",
    ]
    del resources["bind"], resources["attach"]
    assert "cuts web off from the internet" in checked_exposure(world, resources)


def test_a_server_that_gets_its_port_from_a_trunk_and_its_network_by_name(world):
    named = {"network": attr("front", "name"), "security_groups": [ref("web_group")]}
    named["value_specs"] = {"description": attr("digit", "value")}
    changed = {
        "web_port": resource("OS::Neutron::Port", depends_on="front_link", **named),
        "digit": unknown_value("1"),
        "trunk": resource("OS::Neutron::Trunk", port=ref("web_port")),
        "web": server({"port": attr("trunk", "port_id")}),
    }
    world.up(hot({}))
    assert checked_exposure(world, shop("db", "app", **changed)) == [
        "opens tcp/443 on web to 0.0.0.0/0"
    ]


def test_a_rule_for_another_stacks_server(world):
    world.up(hot(shop()), name="base")
    ids = world.ids("base")
    ssh = resource("OS::Neutron::SecurityGroupRule", security_group=ids["web_group"], **tcp(22))
    assert world.plan(hot({"ssh": ssh})).exposure == [
        f"opens tcp/22 on server {ids['web']} to 0.0.0.0/0"
    ]


def test_a_server_on_an_existing_network_with_the_default_group(world):
    [default] = world.sandbox.call("network", "GET", "/v2.0/security-groups")["security_groups"]
    body = {"security_group_rule": tcp(22, direction="ingress", security_group_id=default["id"])}
    world.sandbox.call("network", "POST", "/v2.0/security-group-rules", body)
    world.up(hot({}))
    resources = {"ip": floating(), "web": server({"network": "private", "floating_ip": ref("ip")})}
    assert checked_exposure(world, resources) == ["opens tcp/22 on web to 0.0.0.0/0"]


def test_the_change_that_opens_a_port_is_marked(world):
    world.up(hot(shop()))
    plan = world.plan(hot(shop(ssh=rule("web_group", **tcp(22)), db_group=group())))
    marked = {change.resource: change.exposure for change in plan.changes if change.exposure}
    assert marked == {"ssh": ["opens tcp/22 on web to 0.0.0.0/0"]}


def test_a_repair_that_opens_a_rule_again(world):
    world.up(hot(shop("db", "app")))
    rules = world.sandbox.call("network", "GET", "/v2.0/security-group-rules?port_range_min=443")
    [closed] = rules["security_group_rules"]
    world.sandbox.call("network", "DELETE", f"/v2.0/security-group-rules/{closed['id']}")
    assert checked_exposure(world, shop("db", "app"), repair=True) == [
        "opens tcp/443 on web to 0.0.0.0/0"
    ]


def test_a_retained_server_is_as_exposed_as_before(world):
    kept = {name: body | {"deletion_policy": "Retain"} for name, body in shop("db", "app").items()}
    world.up(hot(kept))
    del kept["web"], kept["web_port"], kept["address"]
    assert world.plan(hot(kept | {"db_group": group()})).exposure == []


def test_a_scaling_group_joins_its_load_balancer(world):
    listener = {"LoadBalancerPort": "80", "InstancePort": "8080", "Protocol": "HTTP"}
    subnets = [ref("front_subnet")]
    launch = {"ImageId": "cirros", "InstanceType": "m1.tiny", "SecurityGroups": [ref("app_group")]}
    more = {
        "app_group": group(tcp(8080)),
        "elb": resource(
            "AWS::ElasticLoadBalancing::LoadBalancer",
            AvailabilityZones=["nova"],
            Listeners=[listener],
            Subnets=subnets,
        ),
        "launch": resource("AWS::AutoScaling::LaunchConfiguration", **launch),
        "fleet": resource(
            "AWS::AutoScaling::AutoScalingGroup",
            AvailabilityZones=["nova"],
            LaunchConfigurationName=ref("launch"),
            LoadBalancerNames=[ref("elb")],
            VPCZoneIdentifier=subnets,
            MinSize=1,
            MaxSize=1,
        ),
    }
    template = hot(shop("db", "app", "web", "web_port", "address", **more))
    [_, to_member] = world.plan(template).exposure
    assert to_member.startswith("opens tcp/8080 on fleet/") and to_member.endswith(" to elb")


def test_only_the_selected_changes_count(world):
    world.up(hot(shop()))
    both = shop(web_group=group(tcp(443), tcp(22)), db_group=group())
    assert checked_exposure(world, both, only=["db_group"]) == ["cuts app off from db:5432"]


def test_a_rule_with_an_unknown_value_may_open(world):
    world.up(hot(shop("db", "app")))
    later = tcp(22, remote_ip_prefix={"list_join": ["", [attr("digit", "value"), ".0.0.0/8"]]})
    after = shop("db", "app", digit=unknown_value("9"), web_group=group(tcp(443), later))
    assert world.plan(hot(after)).exposure == [
        "may open tcp/22 on web to 0.0.0.0/0: "
        "security group web_group has a value that is not known yet"
    ]


def test_a_group_of_unknown_size_is_reported(world):
    members = {"type": "OS::Neutron::Port", "properties": {"network": "private"}}
    many = resource("OS::Heat::ResourceGroup", count=attr("digit", "value"), resource_def=members)
    assert world.plan(
        hot(shop("web_port", "web", "address", "db", digit=unknown_value("2"), many=many))
    ).exposure == ["may change more than is listed: the resources of many are not known yet"]


def test_a_new_firewall_may_cut(world):
    world.up(hot(shop()))
    policy = resource("OS::Neutron::FirewallPolicy", firewall_rules=[])
    firewall = resource("OS::Neutron::Firewall", firewall_policy_id=ref("policy"))
    exposure = world.plan(hot(shop(policy=policy, firewall=firewall))).exposure
    assert (
        "may cut app off from db:5432: firewall group firewall guards "
        "the interface of router router, and firewalls are not modelled"
    ) in exposure


def test_hidden_values_are_masked(world):
    hidden = {
        "port": {"type": "number", "hidden": True, "default": 48213},
        "office": {"type": "string", "hidden": True, "default": "203.0.113.77/24"},
    }
    secret = tcp({"get_param": "port"}, remote_ip_prefix={"get_param": "office"})
    template = hot(shop("db", "app", web_group=group(secret)), parameters=hidden)
    assert world.plan(template).exposure == ["opens tcp/****** on web to ******"]
    world.up(template)
    wider = group(secret, tcp(48000, 49000, **OFFICE))
    template = hot(shop("db", "app", web_group=wider), parameters=hidden)
    assert world.plan(template).exposure == ["opens tcp/****** on web to ******"]


def test_equal_servers_share_a_line(world):
    app = server({"network": ref("front")}, security_groups=[ref("app_group")])
    apps = resource("OS::Heat::ResourceGroup", count=6, resource_def=app)
    world.up(hot(shop("app", apps=apps)))
    assert checked_exposure(world, shop("app", apps=apps, db_group=group())) == [
        "cuts apps/0, apps/1, apps/2 and 3 more off from db:5432"
    ]


def test_a_rule_for_one_address_tells_equal_servers_apart(world):
    def template(*rules):
        ports = {name: port("front", ["app_group"]) for name in ("one", "two")}
        return shop("app", "web", "web_port", "address", db_group=group(*rules), **ports)

    world.up(hot(template(from_group("app_group", tcp(5432)))))
    address = attr("one", "fixed_ips", 0, "ip_address")
    only_one = tcp(5432, remote_ip_prefix={"list_join": ["/", [address, "32"]]})
    assert checked_exposure(world, template(only_one)) == ["cuts two off from db:5432"]
