"""Creating, reading, listing, updating and deleting stacks, as Heat's clients do."""

import asyncio
import json
from urllib.parse import quote

import pytest

from stoker.stacks import Stacks
from tests.api.templates import INNER, NESTED, NETWORK, simple, value
from tests.support.world import attr, hot, resource, source_of

TWO_WORDS = hot(
    {},
    {"a": {"get_param": "a"}, "b": {"get_param": "b"}},
    parameters={name: {"type": "string", "default": "default"} for name in "ab"},
)


def test_a_stack_is_created_updated_and_deleted(service, api):
    stack = api.create(hot(NETWORK, {"cidr": attr("subnet", "cidr")}), timeout_mins=5)
    shown = api.show(stack)
    assert shown["stack_status_reason"] == "Stack CREATE completed successfully"
    assert (shown["timeout_mins"], shown["stack_owner"], shown["updated_time"]) == (5, "demo", None)
    assert api.outputs(stack) == {"cidr": "10.9.0.0/24"}
    assert api.resources(stack)["net"]["required_by"] == ["subnet"]
    assert api.attributes(stack, "subnet")["cidr"] == "10.9.0.0/24"

    assert api.update(stack, hot({"net": NETWORK["net"]}))["timeout_mins"] == 5
    assert (len(service.objects("network")), service.objects("subnet")) == (1, [])

    api.delete(stack)
    assert service.objects("network") == []
    assert api.show(stack)["deletion_time"]
    assert api("GET", "/stacks/demo").error == (404, "EntityNotFound")
    assert api("DELETE", stack).status == 404
    assert (api.names(), api.names("show_deleted=true")) == ([], ["demo"])
    api.create(simple())


def test_a_name_an_id_or_an_arn_redirects(service, api):
    stack = api.create(simple())
    id, home = stack.rpartition("/")[2], f"{service.url}/v1/{api.project_id}{stack}"
    arn = quote(f"arn:openstack:heat::{api.project_id}:stacks/demo/{id}", safe="")
    for name in ("demo", id, arn):
        assert api("DELETE", f"/stacks/{name}", status=302).headers["Location"] == home
    location = api("GET", "/stacks/demo/events?limit=1", status=302).headers["Location"]
    assert location == f"{home}/events?limit=1"
    assert api.get(f"/stacks/demo%2F{id}")["stack"]["id"] == id
    assert api("GET", f"/stacks/other/{id}").status == 404


def test_a_taken_name_is_a_conflict(api):
    api.create(simple())
    again = api("POST", "/stacks", {"stack_name": "demo", "template": simple()})
    assert (again.error, again.message) == (
        (409, "StackExists"),
        "The Stack (demo) already exists.",
    )


@pytest.mark.parametrize(
    ("template", "fields", "kind", "words"),
    [
        ({"heat_template_version": "x"}, {}, "InvalidTemplateVersion", "version is invalid: x"),
        ({"resources": {}}, {}, "HTTPBadRequest", "Template format version not found."),
        (hot({}, resource={}), {}, "InvalidTemplateSection", "section is invalid: resource"),
        (hot({}), {"parameters": {"p": 1}}, "UnknownUserParameter", "(p) was not defined"),
        (INNER, {}, "UserParameterMissing", "The Parameter (word) was not provided."),
        (hot({"a": resource("No::Such")}), {}, "StackValidationFailed", "Type (No::Such) could"),
        (hot({"a": value(depends_on="a")}), {}, "CircularDependencyException", "a -> a"),
        (hot({"a": value(valeu=1)}), {}, "StackValidationFailed", 'valeu (did you mean "value"?)'),
        (
            hot({"port": resource("OS::Neutron::Port", network="nowhere")}),
            {},
            "StackValidationFailed",
            "nowhere",
        ),
    ],
)
def test_a_template_error_has_heats_type_and_message(service, api, template, fields, kind, words):
    refusal = api("POST", "/stacks", {"stack_name": "demo", "template": template, **fields})
    assert refusal.error == (400, kind)
    assert words in refusal.message
    assert (api.names("show_deleted=true"), service.objects("trust")) == ([], [])


def test_listings_filter_sort_and_page(api):
    api.create(hot({}), "b", tags="red,big")
    api.create(hot({}), "c", tags=["red"])
    api.create(hot({}), "secret", tags="hidden")
    api.settles(api.begin(hot({"it": value(fail=True)}), "a"), "CREATE_FAILED")
    expected = {
        "": "acb",
        "sort_keys=stack_name": "abc",
        "sort_keys=stack_name&sort_dir=desc": "cba",
        "name=b&name=c": "cb",
        "status=FAILED": "a",
        "stack_status=CREATE_COMPLETE": "cb",
        "action=UPDATE": "",
        "tags=red,big": "b",
        "tags_any=red,big": "cb",
        "not_tags=red,big": "ac",
        "not_tags_any=red,big": "a",
    }
    assert {query: "".join(api.names(query)) for query in expected} == expected
    assert "secret" in api.names("show_hidden=true")
    first = api.get("/stacks?limit=2&with_count=true")
    second = api.get(first["links"][0]["href"])
    assert (first["count"], [e["stack_name"] for e in second["stacks"]]) == (3, ["b"])
    assert "links" not in second
    assert "parameters" in api.get("/stacks/detail")["stacks"][0]


def test_patch_keeps_what_is_not_given_and_put_does_not(api):
    stack = api.create(
        TWO_WORDS, parameters={"a": "1"}, environment={"parameters": {"b": "2"}}, tags="t"
    )

    def patch(**body):
        api("PATCH", stack, body, 202)
        assert api.settles(stack, "UPDATE_COMPLETE")["tags"] == ["t"]
        return api.outputs(stack)

    assert patch(environment={"parameters": {"a": "3"}}) == {"a": "3", "b": "2"}
    assert patch(parameters={"b": "4"}) == {"a": "3", "b": "4"}
    assert patch(clear_parameters=["a"]) == {"a": "default", "b": "4"}
    assert patch(template=simple()) == {"said": "one"}
    assert api.update(stack, TWO_WORDS)["tags"] == []
    assert api.outputs(stack) == {"a": "default", "b": "default"}


def test_inputs_are_given_back_with_hidden_values_masked(api):
    files = {"env.yaml": "parameters: {word: hello, pin: '4711'}", "note": "text"}
    stack = api.create(json.dumps(INNER), files=files, environment_files=["env.yaml"])
    assert api.get(f"{stack}/template") == INNER
    assert api.get(f"{stack}/files") == files
    assert api.get(f"{stack}/environment")["parameters"] == {"word": "hello", "pin": "******"}
    assert api.show(stack)["parameters"]["pin"] == "******"
    assert api("GET", f"{stack}/outputs/nothing").status == 404


def test_files_come_from_a_swift_container(service, api):
    account = f"/v1/AUTH_{api.project_id}"
    service.sandbox.call("object-store", "PUT", f"{account}/plans")
    service.sandbox.call("object-store", "PUT", f"{account}/plans/inner.yaml", INNER)
    stack = api.create(NESTED, files_container="plans")
    assert json.loads(api.get(f"{stack}/files")["inner.yaml"]) == INNER
    body = {"template": NESTED, "files_container": "absent"}
    assert api("POST", "/validate", body).status == 404


def test_a_nested_stack_is_a_stack(api):
    stack = api.create(NESTED, files={"inner.yaml": json.dumps(INNER)})
    group = api.nested(stack, "group")
    member = api.nested(group, "1")
    shown = api.show(member)
    assert shown["parent"] == api.show(group)["id"] == api.ids(stack)["group"]
    assert (shown["description"], shown["stack_status"]) == ("The inner one", "CREATE_COMPLETE")
    assert (shown["parameters"]["word"], shown["parameters"]["pin"]) == ("w1", "******")
    assert api.outputs(member) == {"word": "w1"}
    assert api.get(f"{member}/template") == INNER
    assert list(api.get(f"{group}/template")["resources"]) == ["0", "1"]
    assert api.resources(member)["leaf"]["parent_resource"] == "1"
    assert api.attributes(group, "1") == {"word": "w1"}
    assert list(api.attributes(stack, "group")["refs_map"]) == ["0", "1"]
    for name in (shown["id"], shown["stack_name"]):
        assert api("GET", f"/stacks/{name}").headers["Location"].endswith(member)
    assert [len(api.get(f"{stack}/resources?nested_depth={n}")["resources"]) for n in range(3)] == [
        1,
        3,
        5,
    ]
    assert list(api.resources(stack, "nested_depth=9&type=TestResource")) == ["leaf"]
    assert (len(api.names()), len(api.names("show_nested=true"))) == (1, 4)
    assert api("DELETE", member).error == (400, "NotSupported")
    told = [(e["resource_name"], e["resource_status"]) for e in api.events(member)]
    assert told == [
        (shown["stack_name"], "CREATE_IN_PROGRESS"),
        ("leaf", "CREATE_IN_PROGRESS"),
        ("leaf", "CREATE_COMPLETE"),
        (shown["stack_name"], "CREATE_COMPLETE"),
    ]


@pytest.mark.parametrize("length", [1, 200, 230, 255])
def test_a_nested_stack_is_found_by_name_however_long_its_roots_name(api, length):
    stack = api.create(NESTED, "n" * length, files={"inner.yaml": json.dumps(INNER)})
    group = api.nested(stack, "group")
    for nested in (group, api.nested(group, "1")):
        found = api("GET", f"/stacks/{api.show(nested)['stack_name']}")
        assert found.status == 302
        assert found.headers["Location"].endswith(nested)


def test_events_filter_and_page_through_nested_stacks(api):
    stack = api.create(NESTED, files={"inner.yaml": json.dumps(INNER)})
    everything = api.events(stack, "sort_dir=asc&nested_depth=2")
    assert (len(api.events(stack)), len(everything)) == (4, 18)
    paged = api.events(stack, "sort_dir=asc&nested_depth=2&limit=1")
    while more := api.events(
        stack, f"sort_dir=asc&nested_depth=2&limit=3&marker={paged[-1]['id']}"
    ):
        paged += more
    assert paged == everything
    assert api.events(stack, "nested_depth=2") == everything[::-1]
    assert len(api.events(stack, "nested_depth=2&resource_name=leaf&resource_status=COMPLETE")) == 2
    for event in everything:
        assert api.get(event["links"][0]["href"])["event"]["id"] == event["id"]
    assert api("GET", f"{stack}/resources/absent/events").status == 404


def test_a_preview_of_an_update_sorts_the_resources_and_writes_nothing(service, api):
    text = resource("OS::Heat::RandomString")
    before = {"same": value(), "changed": value(), "swapped": text, "gone": value(), **NETWORK}
    stack = api.create(hot(before))
    after = {**before, "changed": value("two"), "new": NESTED["resources"]["group"]}
    after["swapped"] = resource("OS::Heat::RandomString", length=5)
    del after["gone"]
    body, inventory = (
        {"template": hot(after), "files": {"inner.yaml": INNER}},
        service.sandbox.inventory(),
    )

    def preview(query=""):
        changes = api("PUT", f"{stack}/preview{query}", body, 200).json["resource_changes"]
        return {key: sorted(e["resource_name"] for e in each) for key, each in changes.items()}

    assert preview() == {
        "unchanged": ["net", "same", "subnet"],
        "updated": ["changed"],
        "replaced": ["swapped"],
        "added": ["new"],
        "deleted": ["gone"],
    }
    assert preview("?show_nested=true")["added"] == ["0", "1", "leaf", "leaf", "new"]
    assert not api("PATCH", f"{stack}/preview", {}, 200).json["resource_changes"]["updated"]
    assert api.show(stack)["stack_status"] == "CREATE_COMPLETE"
    assert service.sandbox.inventory() == inventory


def test_the_command_line_and_the_service_share_their_stacks(service, api):
    async def with_the_facade():
        async with Stacks(service.state, sandbox=service.sandbox) as stacks:
            assert stacks.outputs("served") == {"said": "one"}
            await stacks.up("typed", source_of(TWO_WORDS, {"a": "1"}))
            stacks.protect("served")

    served = api.create(simple(), "served")
    service.wait_until_idle()
    asyncio.run(with_the_facade())
    typed = api("GET", "/stacks/typed").headers["Location"]
    api("PATCH", typed, {"parameters": {"b": "2"}}, 202)
    api.settles(typed, "UPDATE_COMPLETE")
    assert api.outputs(typed) == {"a": "1", "b": "2"}
    assert api("DELETE", served).error == (409, "StackProtected")


def test_a_list_parameter_is_shown_in_the_format_of_its_type(api):
    parameters = {
        "commas": {"type": "comma_delimited_list", "default": ["a", "b"]},
        "json": {"type": "json", "default": ["a", "b"]},
        "empty": {"type": "json", "default": []},
    }
    template = hot({"inner": resource("inner.yaml")}, parameters=parameters)
    files = {"inner.yaml": json.dumps(hot({}, parameters=parameters))}
    body = {"stack_name": "demo", "template": template, "files": files}
    preview = api("POST", "/stacks/preview", body, 200).json["stack"]
    stack = api.create(template, files=files)
    for shown in (preview, api.show(stack), api.show(api.nested(stack, "inner"))):
        assert [shown["parameters"][name] for name in parameters] == ["a,b", '["a", "b"]', "[]"]


@pytest.mark.parametrize(
    ("order", "rest"),
    [("", ["b", "a"]), ("sort_dir=asc", ["d", "e"]), ("sort_keys=stack_name", ["d", "e"])],
)
def test_paging_continues_after_the_markers_stack_is_deleted(api, order, rest):
    stacks = {name: api.create(hot({}), name) for name in "abcde"}
    first = api.get(f"/stacks?limit=3&with_count=true&{order}")
    api.delete(stacks["c"])
    api.delete(api.create(hot({}), "f"))
    second = api.get(first["links"][0]["href"])
    assert [stack["stack_name"] for stack in second["stacks"]] == rest
    assert second["count"] == 4
