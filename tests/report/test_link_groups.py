"""Many ports that each wait for many subnets."""

import json

from tests.report.samples import subnets_with_ports


def test_the_graph_states_the_links_once(stoker, tmp_path):
    template = tmp_path / "subnets.json"
    template.write_text(json.dumps(subnets_with_ports(12)))
    stoker(f"up demo -t {template} --sandbox --yes")
    for graph in ("graph demo", f"graph -t {template}"):
        shown = stoker.json(graph)
        assert len(shown["links"]) == 3 * 12
        [group] = shown["link_groups"]
        assert set(group["resources"]) == {f"p{n}" for n in range(12)}
        assert set(group["waits_for"]) == {f"s{n}" for n in range(12)}
    [link] = stoker.json("graph demo --why p3 s7")
    assert link == {
        "resource": "p3",
        "waits_for": "s7",
        "reason": group["reason"],
        "inferred": True,
    }
    [link] = stoker.json("graph demo --why p3 s3")
    assert not link["inferred"]
    for name, arrow in (("graph.dot", " -> "), ("graph.mmd", "->")):
        stoker(f"graph demo -o {tmp_path / name}")
        assert (tmp_path / name).read_text().count(arrow) == 5 * 12
