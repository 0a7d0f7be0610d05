"""The pipeline guide and its examples run, each job in a fresh home folder, on PostgreSQL.

`pip`, `gh` and `curl` are replaced, so that nothing is installed and nothing is posted.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.docs.manual import ROOT, blocks
from tests.support.databases import postgresql  # noqa: F401
from tests.support.served_cloud import served_cloud  # noqa: F401

STAND_INS = {"pip": "true", "gh": 'cp plan.md "$POSTED"', "curl": 'cp plan.md "$POSTED"'}


def github(job, settings):
    """The job's commands, and only the variables that the workflow passes on."""
    workflow = yaml.safe_load((ROOT / "examples/pipelines/github-actions.yml").read_text())
    steps = [step for step in workflow["jobs"][job]["steps"] if "run" in step]
    variables = workflow["env"] | {k: v for step in steps for k, v in step.get("env", {}).items()}
    expression = re.compile(r"\$\{\{ (?:secrets|vars)\.(\w+) \}\}")
    given = {k: expression.sub(lambda it: settings[it[1]], v) for k, v in variables.items()}
    return [step["run"] for step in steps], given


def gitlab(job, settings):
    pipeline = yaml.safe_load((ROOT / "examples/pipelines/gitlab-ci.yml").read_text())
    own = pipeline[job]
    commands = [*pipeline["default"]["before_script"], *own["script"], *own.get("after_script", [])]
    return commands, settings | pipeline["variables"]


class Team:
    def __init__(self, folder, sandbox, database):
        self.folder, self.posted = folder, folder / "posted.md"
        self.repository = shutil.copytree(ROOT / "examples/project", folder / "repository")
        self.git("init", "-q")
        (folder / "bin").mkdir()
        for name, script in STAND_INS.items():
            (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / "bin" / name).chmod(0o755)
        [user] = sandbox.call("identity", "GET", "/v3/users?name=demo", cloud="lab-admin")["users"]
        path, body = f"/v3/users/{user['id']}/application_credentials", {"name": "pipeline"}
        made = sandbox.call("identity", "POST", path, {"application_credential": body})
        self.settings = {
            "STOKER_REQUIREMENT": "stoker",
            "STOKER_STATE": database,
            "OS_AUTH_TYPE": "v3applicationcredential",
            "OS_AUTH_URL": sandbox.credentials()["auth"]["auth_url"],
            "OS_APPLICATION_CREDENTIAL_ID": made["application_credential"]["id"],
            "OS_APPLICATION_CREDENTIAL_SECRET": made["application_credential"]["secret"],
            "DEV_DB_PASSWORD": "dev-hunter2",
            "PROD_DB_PASSWORD": "prod-hunter2",
        }

    def git(self, *words):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        command = ["git", "-C", self.repository, *identity, *words]
        return subprocess.check_output(command, text=True).strip()

    def commit(self):
        self.git("add", ".")
        self.git("commit", "-qm", "Change")
        return self.git("rev-parse", "HEAD")

    def start(self, commands, variables=None):
        home = Path(tempfile.mkdtemp(dir=self.folder))
        self.git("clone", "-q", ".", str(home / "checkout"))
        path = [str(self.folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        machine = {"HOME": str(home), "PATH": os.pathsep.join(path), "POSTED": str(self.posted)}
        return subprocess.Popen(
            ["bash", "-e", "-c", "\n".join(commands)],
            cwd=home / "checkout",
            env=machine | (variables or self.settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, commands, variables=None):
        return finish(self.start(commands, variables))


def finish(job):
    log = job.communicate()[0]
    assert job.returncode == 0, log
    assert "hunter2" not in log
    return log


@pytest.fixture
def team(tmp_path, served_cloud, postgresql):  # noqa: F811
    team = Team(tmp_path, served_cloud, postgresql.new_database())
    team.commit()
    team.run(blocks("docs/pipelines.md", "sh")[:1])
    return team


@pytest.mark.servers
def test_both_examples_plan_apply_and_find_no_drift(team):
    team.run(*github("plan", team.settings))
    assert "Plan for the new stack `prod`" in team.posted.read_text()
    # Two pipelines for one commit: each stack is created once, and neither fails.
    for job in [team.start(*service("apply", team.settings)) for service in (github, gitlab)]:
        finish(job)
    team.run(*gitlab("plan", team.settings))
    assert team.posted.read_text().count("**No changes**") == 3
    drift = [service("drift", team.settings) for service in (github, gitlab)]
    assert drift[0][0] == drift[1][0]
    team.run(*drift[0])

    [revision] = json.loads(team.run(["stoker history prod --json"]))
    assert (revision["commit"], revision["dirty"]) == (team.git("rev-parse", "HEAD"), False)
    assert list(team.folder.rglob("*.key")) == []


@pytest.mark.servers
@pytest.mark.full
def test_the_guides_saved_plan_and_rollback(team):
    _, saved_plan, bad_release = blocks("docs/pipelines.md", "sh")
    team.run(*github("apply", team.settings))
    environment = team.repository / "prod.yaml"
    environment.write_text(environment.read_text().replace("size: 2", "size: 3"))
    team.commit()
    assert "UPDATE_COMPLETE" in team.run([saved_plan])
    log = team.run([bad_release])
    assert "size: 2 → 3" in log and "ROLLBACK_COMPLETE" in log
