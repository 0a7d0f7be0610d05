"""`stoker graph`."""

import json
import re
from pathlib import Path

import pytest

from tests.report.samples import MARKED_UP, MARKUP, SITE, WEB_SERVER, read
from tests.support.world import hot, ref, resource


def links(graph):
    return {(link["resource"], link["waits_for"]): link for link in graph["links"]}


def test_a_template_needs_no_cloud_and_no_state(stoker, tmp_path):
    found = links(stoker.json(f"graph -t {WEB_SERVER}"))
    assert found["address", "port"]["reason"] == "get_resource in port_id"
    assert not found["address", "port"]["inferred"]
    assert found["address", "interface"]["inferred"]
    assert "floating IP" in found["address", "interface"]["reason"]
    assert list(tmp_path.iterdir()) == []


def test_a_stack_has_the_order_of_its_template(stoker):
    stoker(f"up demo -t {SITE} --sandbox --yes")
    stored, from_template = (
        links(stoker.json(f"graph {arguments}")) for arguments in ("demo", f"-t {SITE}")
    )
    assert stored["web/0/server", "front_interface"]["inferred"]
    written = [
        {k for k, v in graph.items() if not v["inferred"]} for graph in (stored, from_template)
    ]
    assert written[0] == written[1]
    assert ("web/0/server", "firewall") not in stored, "the group already waits for it"


def test_parameters_may_lack_values(stoker):
    group = resource(
        "OS::Heat::ResourceGroup",
        count={"get_param": "size"},
        resource_def=resource("OS::Neutron::Port", network={"get_param": "net"}),
    )
    parameters = {"size": {"type": "number"}, "net": {"type": "string", "hidden": True}}
    stoker.write(hot({"group": group}, parameters=parameters))
    assert "group" in [
        resource["path"] for resource in stoker.json("graph -t main.yaml")["resources"]
    ]
    stoker.write({"parameters": {"size": 2}}, "env.yaml")
    found = stoker.json("graph -t main.yaml -e env.yaml")["resources"]
    assert [link["path"] for link in found] == ["group", "group/0", "group/1"]


def test_a_stack_in_another_region_is_drawn(stoker):
    inner = json.dumps(hot({"net": resource("OS::Neutron::Net")}))
    far = resource("OS::Heat::Stack", template=inner, context={"region_name": "Far"})
    stoker.write(hot({"far": far}))
    assert stoker.json("graph -t main.yaml")["resources"][-1]["path"] == "far/net"


def test_a_name_that_the_stack_creates_is_an_inferred_link(stoker):
    net = resource("OS::Neutron::Net", name="own")
    stoker.write(hot({"port": resource("OS::Neutron::Port", network="own"), "net": net}))
    link = links(stoker.json("graph -t main.yaml"))["port", "net"]
    assert (link["inferred"], link["reason"]) == (True, "it names the network 'own'")


def test_a_mistake_fails_but_the_rest_is_drawn(stoker):
    stoker.write(hot({"port": resource("OS::Neutron::Port", network=ref("nowhere"))}))
    result = stoker("graph -t main.yaml", 1)
    assert "nowhere" in result.stderr and "OS::Neutron::Port" in result.stdout


@pytest.mark.parametrize(
    ("format", "written", "inferred"),
    [
        ("dot", r'-> r\d+ \[label="get_resource in port_id"\]', r'"a floating IP.*style=dashed'),
        ("mermaid", r'-->\|"get_resource in port_id"', r'-\.->\|"a floating IP'),
    ],
)
def test_inferred_edges_look_different(stoker, format, written, inferred):
    text = stoker(f"graph -t {SITE} --format {format}").stdout.replace("get_attr", "get_resource")
    assert re.search(written, text) and re.search(inferred, text)
    assert text.count("subgraph") == 4


def test_the_suffix_chooses_the_format(stoker):
    stoker(f"graph -t {WEB_SERVER} -o graph.html")
    stoker(f"graph -t {WEB_SERVER} -o graph.mmd")
    assert len(read("graph.html")[1]["resources"]) == 8
    assert Path("graph.mmd").read_text().startswith("flowchart")


def test_why_crosses_nested_stacks(stoker):
    def why(waiter, awaited):
        found = stoker.json(f"graph -t {SITE} --why {waiter} {awaited}")
        return [link["waits_for"] for link in found]

    assert why("web/1/server", "listener") == ["web/1", "web", "pool", "listener"]
    assert why("web", "web/2/member") == ["web/2", "web/2/member"]
    text = stoker(f"graph -t {SITE} --why database back_interface").stdout
    assert text.startswith("database waits for back_interface\n  inferred: a server needs")


def test_why_not(stoker):
    assert "other way round" in stoker(f"graph -t {SITE} --why front listener", 1).stdout
    apart = stoker(f"graph -t {SITE} --why web/0/member web/1/server", 1).stdout
    assert apart == "web/0/member does not wait for web/1/server.\n"
    assert "Did you mean router?" in stoker(f"graph -t {SITE} --why pool ruoter", 1).stderr


@pytest.mark.parametrize("words", ["", "demo -t x", "demo -P a=b", "demo --why a b --format dot"])
def test_wrong_usage(stoker, words):
    stoker(f"graph {words}", 2)


def test_markup_stays_text(stoker):
    stoker.write(MARKED_UP)
    line = next(
        line
        for line in stoker("graph -t main.yaml --format mermaid").stdout.split("\n")
        if "img" in line
    )
    label = re.fullmatch(r' +r\d+\["([^"<>&`*%{}\\\]|]*)<br>OS::Neutron::Net"\]', line)[1]
    assert re.sub(r"#(\d+);", lambda match: chr(int(match[1])), label) == MARKUP.replace(
        "\x1b", "\\x1b"
    )
    assert "\x1b" not in stoker(f"graph -t main.yaml --why after '{MARKUP}'").stdout
    assert "\x1b" not in stoker("graph -t main.yaml").stdout
