"""Revisions and lock timeouts, for the stacks of a project."""

from contextlib import ExitStack

import pytest

from stoker.model.instance import Status
from stoker.model.stack_writer import JournalEntry
from stoker.stacks import Stacks
from tests.project.files import YES, echo, project, reads, write

APP = {"template": "main.yaml"}


def two_stacks(word):
    sources = {"word": reads("base"), "token": {"env": "TOKEN"}}
    project(base=APP | {"parameters": {"word": word}}, app=APP | {"parameters_from": sources})


@pytest.fixture(autouse=True)
def applied(stoker, monkeypatch):
    monkeypatch.setenv("TOKEN", "first-token")
    write("main.yaml", echo("word", "token"))
    two_stacks("one")
    stoker(f"up --all {YES}")


def test_a_value_from_a_variable_is_secret_and_an_outdated_output_is_named(stoker, monkeypatch):
    monkeypatch.setenv("TOKEN", "second-token")
    two_stacks("two")
    stoker(f"up --all {YES}")
    shown = "".join(
        stoker(it).output for it in ("diff app 1 2", "history app 2", "show app held_token")
    )
    assert "token: (a secret that changes)" in shown and "-token" not in shown
    assert "outputs that have changed" in stoker(f"rollback app --to 1 {YES}").stderr
    assert stoker.json("outputs app") == {"word": "one", "token": "first-token"}


def test_a_reader_waits_for_the_run_of_the_stack_that_it_reads(stoker, monkeypatch):
    store = Stacks().state.store
    [base] = store.stacks(name="base")
    with ExitStack() as run:
        writer = run.enter_context(store.lock(base.project_id, base.region, "base"))

        def set_status(status):
            base.status = status
            writer.commit(JournalEntry(base, stack_changed=True))

        set_status(Status.IN_PROGRESS)
        run.callback(set_status, Status.COMPLETE)
        assert "no final value" in stoker(f"up app {YES}", 1).stderr
        monkeypatch.setattr("stoker.cli.context._say_waiting", lambda _: run.close())
        stoker(f"up app {YES} --lock-timeout 10m")
