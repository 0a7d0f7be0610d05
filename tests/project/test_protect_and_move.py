"""`protect`, `allow_data_loss` and `moved`."""

from pathlib import Path

import pytest

from tests.project.files import YES, ids, project, write
from tests.support.world import hot, resource

DISK = resource("OS::Cinder::Volume", size=1)
NET = resource("OS::Neutron::Net")
FAILING = resource("OS::Neutron::Net", value_specs={"mtu": "x"})


def group(member, count=2):
    return resource("OS::Heat::ResourceGroup", count=count, resource_def=member)


def app(resources, inner=None, **settings):
    write("main.yaml", hot(resources))
    write("inner.yaml", hot(inner or {}))
    project(app={"template": "main.yaml", **settings})


def test_protection_holds_without_the_file_and_ends_with_an_edit_to_it(stoker):
    app({"web": group(DISK), "net": NET}, protect=["web/*"])
    stoker(f"up app {YES}")
    app({"web": group(DISK, 1), "net": NET}, protect=["web/*"], allow_data_loss=["*"])
    for command in ("up app --allow-data-loss", "down app", "down --all"):
        assert "remove web/* from `protect`" in stoker(f"{command} {YES}", status=1).stderr
    Path("stoker.yaml").unlink()
    assert "protected" in stoker(f"down app {YES}", status=1).stderr
    assert stoker.json("show app")["protected"] == ["web/*"]
    app({"net": NET})
    stoker(f"down app {YES}")


def test_a_saved_plan_meets_a_protection_that_was_added_since(stoker):
    app({"net": NET})
    stoker(f"up app {YES}")
    stoker("plan app --sandbox --replace net --out saved")
    app({"net": NET}, protect=["net"])
    assert "protected" in stoker("up app --sandbox --plan saved", status=1).stderr
    assert "still protects net" in stoker("unprotect app").stderr


def test_a_protected_path_that_names_nothing_is_reported(stoker):
    app({"inner": resource("inner.yaml")}, {"disk": DISK}, protect=["inner/dsik"])
    assert 'did you mean "inner/disk"' in stoker(f"up app {YES}", status=1).stderr


def test_data_loss_is_allowed_only_where_the_file_says(stoker):
    app({"a": DISK, "b": DISK}, allow_data_loss=["a"])
    stoker(f"up app {YES}")
    assert "lose the data of b." in stoker(f"up app {YES} --replace a --replace b", 1).stderr
    stoker("plan app --sandbox --replace a --out saved")
    stoker("up app --sandbox --plan saved")


INNER = resource("inner.yaml")
# The resources and inner template before, the same after, `moved`, and the objects' paths.
RENAMES = {
    "plain": (({"db": DISK},), ({"data": DISK},), {"db": "data"}, {"db": "data"}),
    "twice": (({"a": DISK},), ({"c": DISK},), {"b": "c", "a": "b"}, {"a": "c"}),
    "shifted": (
        ({"a": DISK, "b": DISK},),
        ({"b": DISK, "c": DISK},),
        {"a": "b", "b": "c"},
        {"a": "b", "b": "c"},
    ),
    "group": (({"a": group(DISK)},), ({"b": group(DISK)},), {"a": "b"}, {"a/1": "b/1"}),
    "into a new nested stack": (
        ({"db": DISK},),
        ({"inner": INNER}, {"data": DISK}),
        {"db": "inner/data"},
        {"db": "inner/data"},
    ),
    "into a new group": (
        ({"db": DISK},),
        ({"all": group(DISK, 1)},),
        {"db": "all/0"},
        {"db": "all/0"},
    ),
    "in every member of a renamed group": (
        ({"a": group(INNER)}, {"db": DISK}),
        ({"b": group(INNER)}, {"data": DISK}),
        {"a/*/db": "a/*/data", "a": "b"},
        {"a/0/db": "b/0/data", "a/1/db": "b/1/data"},
    ),
}


@pytest.mark.parametrize(("before", "after", "moved", "paths"), RENAMES.values(), ids=RENAMES)
def test_a_move_keeps_the_objects_and_applies_once(stoker, cloud, before, after, moved, paths):
    app(*before)
    stoker(f"up app {YES}")
    old, volumes = ids(stoker, "app"), cloud.inventory()
    app(*after, moved=moved)
    assert stoker.json(
        "plan app --sandbox --exit-code --strict --out saved --report plan.html", status=3
    )["moves"]
    assert ids(stoker, "app") == old
    assert "moved from" in stoker("up app --sandbox --plan saved").stderr
    new = ids(stoker, "app")
    assert {path: new[paths[path]] for path in paths} == {path: old[path] for path in paths}
    assert cloud.inventory() == volumes
    stoker("plan app --sandbox --exit-code --strict")
    app(*after)
    stoker("plan app --sandbox --exit-code --strict")


def test_a_move_means_nothing_to_a_new_stack_or_a_reused_name(stoker):
    app({"data": DISK}, moved={"db": "data"})
    stoker(f"up app {YES} --strict")
    app({"data": DISK, "db": NET}, moved={"db": "data"})
    stoker(f"up app {YES} --strict")
    stoker("plan app --sandbox --exit-code --strict")


def test_a_misspelt_new_path_does_not_delete_the_resource(stoker):
    app({"db": NET})
    stoker(f"up app {YES}")
    app({"database": NET})
    assert "add `db: database` under `moved`" in stoker("plan app --sandbox").stdout
    app({"database": NET}, moved={"db": "databse"})
    assert 'did you mean "database"' in stoker(f"up app {YES}", status=1).stderr


def test_protection_covers_a_resource_before_its_move(stoker):
    app({"db": DISK})
    stoker(f"up app {YES}")
    app({"data": DISK}, moved={"db": "data"}, protect=["data"])
    stoker(f"down app {YES}", status=1)
    stoker(f"up app {YES} --existing")
    stoker(f"up app {YES}")
    assert stoker.json("show app")["protected"] == ["data"]


def test_protection_follows_a_move_that_the_file_or_the_state_lacks(stoker):
    app({"a": group(DISK)})
    stoker(f"up app {YES}")
    app({"b": group(DISK)}, moved={"a": "b"}, protect=["b/*"])
    assert "protected" in stoker(f"down app {YES}", status=1).stderr
    stoker(f"up app {YES}")
    assert stoker.json("show app")["protected"] == ["b/*"]
    app({"a": group(DISK)}, protect=["a/*"])
    assert "protected" in stoker(f"down app {YES}", status=1).stderr


@pytest.mark.parametrize("undo", ["--rollback", "rollback", "rollback --to 1"])
def test_a_rollback_moves_the_resource_back(stoker, undo):
    app({"db": DISK})
    stoker(f"up app {YES}")
    old = ids(stoker, "app")
    app({"data": DISK, "bad": FAILING}, moved={"db": "data"}, allow_data_loss=["*"])
    stoker(f"up app {YES} {undo if undo == '--rollback' else ''}", status=1)
    if undo != "--rollback":
        stoker(f"{undo} app {YES}")
    assert ids(stoker, "app") == old
    app({"data": DISK}, moved={"db": "data"})
    stoker(f"up app {YES}")
    assert ids(stoker, "app") == {"data": old["db"]}


def apply_disks(stoker, names, moved):
    write("main.yaml", hot(dict.fromkeys(names, resource("OS::Cinder::Volume", size=1))))
    project(app={"template": "main.yaml", "moved": moved})
    stoker(f"up app {YES}")
    return ids(stoker, "app")


def test_names_that_were_passed_along_move_back(stoker):
    first = apply_disks(stoker, "abc", {})
    shift = {"a": "b", "b": "c", "c": "d"}
    assert apply_disks(stoker, "bcd", shift) == {shift[name]: first[name] for name in first}
    stoker(f"rollback app --to 1 {YES}")
    assert ids(stoker, "app") == first
    apply_disks(stoker, "bcd", shift)
    assert apply_disks(stoker, "abc", {}) == first
    assert stoker.json("history app")[-1]["changes"] == {"move": 3}


def test_a_rollback_warns_if_the_old_name_has_a_new_resource(stoker):
    apply_disks(stoker, ["db"], {})
    apply_disks(stoker, ["old_db", "db"], {"db": "old_db"})
    refused = stoker(f"rollback app --to 1 {YES}", status=1).stderr
    assert "old_db: it is not moved to db, because the stack already has db" in refused
