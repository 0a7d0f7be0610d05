"""`show NAME RESOURCE`, and `inventory` as the real Ansible reads it."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.world import hot, resource

JINJA = "{{ 6 * 7 }}"


def server(**properties):
    networks = [{"subnet": {"get_resource": "subnet"}}]
    defaults = {"image": "cirros", "flavor": "m1.tiny", "networks": networks}
    return resource("OS::Nova::Server", **defaults | properties)


def on(name):
    return {"get_resource": name}


NETWORK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=on("net"), cidr="10.1.0.0/24"),
}
SITE = hot(
    {
        **NETWORK,
        "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
        "link": resource("OS::Neutron::RouterInterface", router=on("router"), subnet=on("subnet")),
        "port": resource("OS::Neutron::Port", network=on("net")),
        "ip": resource("OS::Neutron::FloatingIP", floating_network="public", port_id=on("port")),
        "gateway": server(networks=[{"port": on("port")}], name=JINJA),
        "web": resource("OS::Heat::ResourceGroup", count=2, resource_def=server()),
        "all": server(),
        "db[1:3]:22": server(),
        "db_1_3__22": server(),
    },
    outputs={"ip": {"get_attr": ["ip", "floating_ip_address"]}},
)


def ansible(command, *words):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    if not (program := shutil.which(command, path=path)):
        pytest.skip("needs ansible-core")
    settings = {"ANSIBLE_HOME": os.getcwd(), "ANSIBLE_INVENTORY_UNPARSED_FAILED": "1"}
    environment = {**os.environ, **settings, "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        [program, *words], env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0 and "[WARNING]" not in done.stderr, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("option", "file"),
    [("", "hosts.yaml"), pytest.param("--json", "hosts.json", marks=pytest.mark.full)],
)
def test_ansible_reads_the_inventory_and_evaluates_no_name(stoker, option, file):
    stoker.up(SITE)
    Path(file).write_text(stoker(f"inventory demo {option}").stdout)

    listed = json.loads(ansible("ansible-inventory", "-i", file, "--list"))
    variables = listed["_meta"]["hostvars"]
    assert len(variables) == len(listed["demo"]["hosts"]) == 6
    assert listed["web"]["hosts"] == ["demo-web-0", "demo-web-1"]
    assert listed["web_1"]["hosts"] == ["demo-web-1"]
    assert listed["all_2"]["hosts"] == ["demo-all"]
    assert listed["db_1_3__22"]["hosts"] != listed["db_1_3__22_2"]["hosts"]
    assert variables["demo-gateway"]["ansible_host"] == stoker("outputs demo ip").stdout.strip()
    assert variables["demo-web-0"]["ansible_host"].startswith("10.1.0.")
    assert variables["demo-web-0"]["stoker_id"] == stoker.ids()["web/0"]
    assert variables["demo-gateway"]["stoker_name"] in (JINJA, {"__ansible_unsafe": JINJA})
    # The debug action runs on this machine, and connects to no host.
    said = ansible(
        "ansible", "-i", file, "gateway", "-c", "local", "-m", "debug", "-a", "msg={{stoker_name}}"
    )
    assert JINJA in said


def test_a_stack_with_no_servers_has_an_empty_inventory(stoker):
    stoker.up(hot(NETWORK))
    result = stoker("inventory demo --json")
    assert json.loads(result.stdout) == {"all": {"hosts": {}, "children": {}}}
    assert "no servers" in result.stderr


def test_show_gives_properties_and_current_attributes(stoker, cloud):
    group = resource("OS::Heat::ResourceGroup", count=1, resource_def=server())
    stoker.up(hot({**NETWORK, "web": group}))
    ids = stoker.ids()
    cloud.call("network", "PUT", f"/v2.0/subnets/{ids['subnet']}", {"subnet": {"name": "by hand"}})

    subnet = stoker.json("show demo subnet")
    assert subnet["properties"]["cidr"] == "10.1.0.0/24"
    assert subnet["attributes"]["name"] == "by hand"
    assert (subnet["physical_resource_id"], subnet["unread"]) == (ids["subnet"], None)
    assert stoker.json("show demo web")["attributes"]["refs"] == [ids["web/0"]]
    assert 'first_address: "10.1.0.' in stoker("show demo web/0").stdout
    assert "--nested" in stoker("show demo web/7", 1).stderr
    offline = stoker("show demo subnet --os-cloud nowhere")
    assert "10.1.0.0/24" in offline.stdout and "nowhere" in offline.stderr


def test_show_and_inventory_mask_secrets(stoker):
    secret = {"get_param": "secret"}
    resources = {
        **NETWORK,
        "server": server(name=secret, admin_pass="literal-password", metadata={"key": secret}),
        "value": resource("OS::Heat::Value", value=secret),
        "random": resource("OS::Heat::RandomString"),
        "payload": resource("OS::Barbican::Secret", payload="literal-payload"),
        "key": resource("OS::Nova::KeyPair", name=secret, save_private_key=True),
    }
    parameters = {"secret": {"type": "string", "hidden": True, "default": "hunter2-hunter2"}}
    outputs = {"random": {"get_attr": ["random", "value"]}}
    stoker.up(hot(resources, parameters=parameters, outputs=outputs))

    commands = [f"show demo {name} {option}" for name in resources for option in ("", "--json")]
    shown = "".join(stoker(command).output for command in [*commands, "inventory demo"])
    for text in ("hunter2", "literal-", "PRIVATE KEY", stoker.json("outputs demo")["random"]):
        assert text not in shown
    assert stoker.json("show demo server")["properties"]["admin_pass"] == "******"
