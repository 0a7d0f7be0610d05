"""`stoker report`, and `--report` on each command."""

from pathlib import Path

from tests.report.samples import FAILING, WEB_SERVER, read, with_secrets
from tests.support.marks import marks_in
from tests.support.world import hot, ref, resource


def test_plan_shows_differences(stoker):
    stoker.up(hot({"net": resource("OS::Neutron::Net", name="old")}))
    stoker.write(hot({"net": resource("OS::Neutron::Net", name="new")}))
    stoker("plan demo -t main.yaml --sandbox --report r.html --exit-code", 3)
    summary, data = read("r.html")
    assert "1 to update" in summary and data["runs"] == []
    assert data["changes"][0]["properties"][0]["lines"] == [["-", "old"], ["+", "new"]]


def test_up_and_down(stoker):
    assert stoker.json(f"up demo -t {WEB_SERVER} --sandbox --yes --report up.html")["outputs"]
    stoker("down demo --sandbox --dry-run --report dry.html")
    stoker("down demo --sandbox --yes --report down.html")
    stoker("report demo -o gone.html")
    up, dry, down, gone = (read(f"{name}.html")[1] for name in ("up", "dry", "down", "gone"))
    assert [run["state"] for run in up["runs"]] == ["CREATE_COMPLETE"]
    assert dry["runs"] == [] and {change["action"] for change in dry["changes"]} == {"delete"}
    assert down["devices"] == up["devices"]
    assert {node["state"] for node in down["resources"]} == {"DELETE_COMPLETE"}
    assert down["runs"] == gone["runs"] and len(gone["runs"][0]["spans"]) == 8


def test_a_failure_leads_with_its_cause_and_line(stoker):
    stoker.up(FAILING, "--report up.html", status=1)
    stoker("report demo -o later.html")
    for file in ("up.html", "later.html"):
        summary, data = read(file)
        assert summary.count("Root cause") == 1
        assert "<span>main.yaml:4</span><code>broken:</code>" in summary
        states = {node["path"]: node["state"] for node in data["resources"]}
        assert states == {"first": "CREATE_COMPLETE", "broken": "CREATE_FAILED", "later": ""}
        assert len(data["links"]) == 2


def test_a_rollback_keeps_the_failure_that_led_to_it(stoker):
    stoker.up(hot({}))
    stoker.up(FAILING, "--rollback --report r.html", status=1)
    summary, data = read("r.html")
    assert [run["state"] for run in data["runs"]] == ["UPDATE_FAILED", "ROLLBACK_COMPLETE"]
    assert "<span>main.yaml:4</span><code>broken:</code>" in summary


def test_a_plan_that_cannot_be_made_is_reported(stoker):
    stoker.up(FAILING.replace("fail: true", "fial: true"), "--report r.html", status=1)
    assert "<span>main.yaml:7</span><code>properties: {fial: true}</code>" in read("r.html")[0]


def test_blockers_are_named(stoker, cloud):
    stoker.up(hot({"net": resource("OS::Neutron::Net")}))
    body = {"port": {"network_id": stoker.ids()["net"], "name": "stranger"}}
    cloud.call("network", "POST", "/v2.0/ports", body)
    for options, status in [("--dry-run", 0), ("--yes", 1)]:
        stoker(f"down demo --sandbox {options} --report r.html", status)
        summary = read("r.html")[0]
        assert "Blocked by port" in summary and summary.count("stranger") == 1


def test_rehearse(stoker):
    stoker(f"rehearse -t {WEB_SERVER} --report r.html")
    data = read("r.html")[1]
    assert [run["state"] for run in data["runs"]] == ["CREATE_COMPLETE", "DELETE_COMPLETE"]
    assert len(data["devices"]) == 4
    stoker.write(FAILING)
    stoker("rehearse -t main.yaml --report r.html", 1)
    assert "main.yaml:4" in read("r.html")[0]


def test_sweep(stoker, cloud):
    made = cloud.call("network", "POST", "/v2.0/networks", {"network": {"name": "stray"}})
    network = made["network"]["id"]
    cloud.call("network", "POST", "/v2.0/ports", {"port": {"network_id": network, "name": "p"}})
    stoker("sweep --project demo --sandbox --dry-run --report r.html")
    assert "stray" in [swept["name"] for swept in read("r.html")[1]["swept"]]
    stoker("sweep --project demo --sandbox --yes --report r.html")
    [run] = read("r.html")[1]["runs"]
    stray = next(span for span in run["spans"] if "stray" in span["resource"])
    assert stray["after"].startswith("port")


def test_a_sweep_is_drawn_with_its_order_and_its_neighbours(stoker, cloud):
    url = stoker.json(f"up demo -t {WEB_SERVER} --sandbox --yes")["outputs"]["url"]
    ids = stoker.ids()
    [mark] = marks_in(cloud)  # While it is there, a sweep keeps the objects.
    cloud.call("image", "DELETE", f"/v2/images/{mark['id']}")
    stoker("state forget demo --yes")
    stoker("sweep --project demo --sandbox --dry-run --report r.html")
    data = read("r.html")[1]
    paths = {node["physical_id"]: node["path"] for node in data["resources"]}
    [server] = [device for device in data["devices"] if device["resource"] == paths[ids["server"]]]
    assert server["floating_ips"] == [url.removeprefix("http://")]
    numbers = list(paths)
    assert [numbers.index(ids["port"]), numbers.index(ids["server"])] in [
        link[:2] for link in data["links"]
    ]

    cloud.call("network", "PUT", f"/v2.0/networks/{ids['network']}/tags", {"tags": ["old"]})
    stoker("sweep --tag old --sandbox --dry-run --report r.html")
    data = read("r.html")[1]
    drawn = {device["kind"]: bool(device["resource"]) for device in data["devices"]}
    assert drawn == {"network": True, "router": False, "server": False}
    assert len(data["wires"]) == 2


def test_an_outside_network_that_is_given_by_id_is_named(stoker, cloud):
    [public] = cloud.call("network", "GET", "/v2.0/networks?name=public")["networks"]
    gateway = {"network": public["id"]}
    stoker.write(hot({"router": resource("OS::Neutron::Router", external_gateway_info=gateway)}))
    stoker("plan demo -t main.yaml --sandbox --out saved --report plan.html")
    stoker("up demo --plan saved --sandbox --yes")
    stoker("report demo -o stored.html")
    stoker("sweep --project demo --stacks --sandbox --dry-run --report sweep.html")
    for file in ("plan.html", "stored.html", "sweep.html"):
        devices = read(file)[1]["devices"]
        assert [device["name"] for device in devices if device["kind"] == "external"] == ["public"]


def test_the_secret_name_of_another_stacks_network_is_masked(stoker):
    hidden = {"name": {"type": "string", "hidden": True, "default": "covert-network"}}
    resources = {
        "net": resource("OS::Neutron::Net", name={"get_param": "name"}),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
    }
    stoker.up(hot(resources, parameters=hidden))
    networks = [{"network": stoker.ids()["net"]}]
    server = resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=networks)
    stoker.write(hot({"server": server}))
    stoker("plan other -t main.yaml --sandbox --report plan.html")
    stoker("up other -t main.yaml --sandbox --yes --report up.html")
    for file in ("plan.html", "up.html"):
        assert "******" in [device["name"] for device in read(file)[1]["devices"]]
        assert "covert-network" not in Path(file).read_text()


def test_a_report_that_could_not_be_written_is_refused_first(stoker):
    stoker.up(hot({}), "--report nowhere/r.html", status=2)
    assert stoker.json("list") == []


def test_no_secret_appears(stoker):
    template, secrets = with_secrets()
    stoker.write(template)
    texts = [
        stoker(f"graph -t main.yaml --format {format}").stdout
        for format in ("dot", "mermaid", "html")
    ]
    stoker("plan demo -t main.yaml --sandbox --report plan.html")
    stoker("rehearse -t main.yaml --report rehearse.html")
    stoker.up(template, "--report up.html")
    secrets.append(stoker.json("outputs demo")["random"])
    texts.append(stoker("graph demo").stdout)
    leak = resource("OS::Neutron::Router", value_specs={"ha": {"get_param": "password"}})
    template["resources"]["leak"] = leak
    stoker.up(template, "--report failed.html", status=1)
    stoker("report demo -o report.html")
    stoker("down demo --sandbox --yes --report down.html")
    texts += [file.read_text() for file in Path().glob("*.html")]
    assert len(texts) == 10 and "******" in read("up.html")[1]["devices"][-1]["details"]
    assert [secret for secret in secrets if any(secret in text for text in texts)] == []
