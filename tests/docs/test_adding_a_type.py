"""The example types in docs/adding-a-type.md work when they are installed as a package."""

import re
import sys
import tomllib

import pytest

from stoker.model.errors import StokerError
from stoker.model.resource import Context
from stoker.resources import catalogue
from stoker.resources.rest import RestType
from tests.docs.manual import blocks, code_spans, text_of
from tests.support.world import attr, hot, ref, resource

PAGE = "docs/adding-a-type.md"
MODULES = ("acme_types", "acme_swift")


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """Install the page's examples, and return the folder that has their modules."""
    [project] = blocks(PAGE, "toml")
    [(group, entries)] = tomllib.loads(project)["project"]["entry-points"].items()
    info = tmp_path / "acme-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    for module, source in zip(MODULES, blocks(PAGE, "python"), strict=True):
        (tmp_path / f"{module}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    catalogue.cache_clear()
    yield tmp_path
    catalogue.cache_clear()
    for module in MODULES:
        sys.modules.pop(module, None)


def test_the_rest_example(world):
    def template(name):
        group = resource("Acme::Neutron::AddressGroup", name=name, ranges=["192.0.2.0/24"])
        return hot({"group": group}, {key: attr("group", key) for key in ("name", "ranges")})

    world.sandbox.faults.inject("lost_reply", method="POST", path="address-groups")
    assert world.up(template("one")) == {"name": "one", "ranges": ["192.0.2.0/24"]}
    assert world.changes(template("two")) == {"group": "update"}
    assert world.up(template("two"))["name"] == "two"
    assert len(world.sandbox.inventory()["address_group"]) == 1
    assert world.drift() == []
    world.down()
    assert "address_group" not in world.sandbox.inventory()


def test_a_broken_package_is_named(package):
    (package / "acme_types.py").write_text("import missing_dependency\n")
    with pytest.raises(StokerError, match=r"AddressGroup cannot be loaded .*missing_dependency"):
        catalogue().get("Acme::Neutron::AddressGroup")


def text_object(text, name="motd", container=None):
    container = container or ref("box")
    return hot(
        {
            "box": resource("OS::Swift::Container", name="box"),
            "note": resource("Acme::Swift::TextObject", container=container, name=name, text=text),
        }
    )


def test_the_swift_example_survives_a_lost_reply_and_is_changed_and_deleted(world):
    world.sandbox.faults.inject("lost_reply", method="PUT", path="/motd$")
    world.up(text_object("hello"))
    assert sum(write.path.endswith("/motd") for write in world.sandbox.requests.writes) == 1
    assert world.ids()["note"] == "box/motd"
    assert world.changes(text_object("bye")) == {"note": "update"}
    world.up(text_object("bye"))
    assert world.drift() == []
    world.up(text_object("bye", name="issue"))
    assert world.ids()["note"] == "box/issue"
    world.down()
    assert world.sandbox.inventory() == {}


def test_the_swift_example_reports_drift_and_takes_over_no_object(world):
    template = text_object("hello")
    world.up(template)
    second = hot({"note": text_object("mine", container="box")["resources"]["note"]})
    [failure] = world.try_up(second, name="second").failures
    assert failure.error == "Duplicate"
    world.down(name="second")
    assert world.drift() == []

    path = next(w.path for w in world.sandbox.requests.writes if w.path.endswith("/motd"))
    world.sandbox.call("object-store", "PUT", path, {"edited": True})
    assert [drift.resource for drift in world.drift()] == ["note"]
    world.up(template, repair=True)
    assert world.drift() == []


@pytest.mark.parametrize(
    ("heading", "owner"),
    [("Context", Context), ("Base classes", RestType), ("Order and replacement", RestType)],
)
def test_the_members_in_the_tables_exist(heading, owner):
    section = text_of(PAGE).split(f"# {heading}\n")[1].split("\n#")[0]
    names = code_spans(" ".join(re.findall(r"^\| ([^|]+)", section, re.M)))
    assert names and set(names) <= {*dir(owner), *owner.__annotations__}
