"""A command that a message suggests can be pasted into a shell, whatever the names in it."""

import re
import shlex
import subprocess
from urllib.parse import quote

import pytest

from tests.cli.templates import NET
from tests.support.world import hot, resource

awkward_names = pytest.mark.parametrize("name", ["-rf", "two words", 'it\'s "$HOME" *', "a\tb"])


def shell_words(pattern, result):
    """The arguments that a shell makes of the suggested command."""
    command = re.search(pattern, result.output)[1]
    printed = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {command}"], text=True)
    return printed.split("\0")[:-1]


@awkward_names
def test_the_suggested_move_renames_the_resource(stoker, name):
    stoker.up(hot({"net": NET}))
    stoker.write(hot({name: NET}))
    planned = stoker("plan demo -t main.yaml --sandbox")
    stoker(shlex.join(shell_words(r"stoker (state move .*)", planned)))
    assert list(stoker.ids()) == [name]


@awkward_names
def test_the_suggested_unprotect_lifts_the_protection(stoker, name):
    stoker.up(hot({name: NET}))
    stoker(f"protect demo -- {shlex.quote(name)}")
    refused = stoker.up(hot({}), status=1)
    stoker(shlex.join(shell_words(r"stoker (unprotect .*)", refused)))
    assert stoker.json("show demo")["protected"] == []


@awkward_names
def test_the_suggested_option_gives_the_parameter(stoker, name):
    refused = stoker.up(hot({}, parameters={name: {"type": "string"}}), status=1)
    option = shlex.join(shell_words(r"give it with (.*)", refused))
    stoker(f"up demo -t main.yaml --sandbox --yes {option}")
    assert stoker.json("show demo")["parameters"][name] == "VALUE"


@pytest.mark.parametrize(
    ("name", "arguments"), [("-rf", ["--", "-rf"]), ("it's a box", ["it's a box"])]
)
def test_a_containers_name_is_not_taken_for_an_option(stoker, cloud, name, arguments):
    stoker.up(hot({"box": resource("OS::Swift::Container", name=name)}))
    project = stoker.json("show demo")["project_id"]
    cloud.call("object-store", "PUT", f"/v1/AUTH_{project}/{quote(name)}/file")
    blocked = stoker("down demo --sandbox --yes", status=1)
    assert shell_words(r"openstack container delete --recursive (.*)", blocked) == arguments
