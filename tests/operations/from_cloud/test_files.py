"""An import overwrites nothing, and a failure leaves nothing in the way of the next attempt."""

import pytest

from stoker.stacks import Refused, StateError
from stoker.store.stack_writer import SqlStackWriter


@pytest.mark.parametrize("name", ["template.yaml", "environment.yaml"])
@pytest.mark.parametrize("is_link", [False, True])
def test_no_file_is_overwritten(project, name, is_link):
    (out := project.folder / "out").mkdir()
    (out / name).symlink_to("nowhere") if is_link else (out / name).write_text("mine")
    with pytest.raises(Refused, match="overwrites no file"):
        project.take(directory=out)
    assert [path.name for path in out.iterdir()] == [name]
    assert is_link or (out / name).read_text() == "mine"
    assert project.world.stacks.list() == []


def test_a_dry_run_stores_nothing_and_does_not_block_the_import(project):
    project.take(directory=project.folder / "a/b", dry_run=True)
    assert project.world.store.stacks(deleted=True) == []
    project.take(directory=project.folder / "a/b")
    project.assert_settled()
    with pytest.raises(Refused, match="already has a stack named demo"):
        project.take()


@pytest.mark.parametrize(("error", "files"), [(StateError("full"), 0), (SystemExit(), 2)])
def test_a_failed_commit_leaves_no_stack_and_blocks_no_retry(project, monkeypatch, error, files):
    def fail(*_):
        raise error

    with monkeypatch.context() as patch, pytest.raises(type(error)):
        patch.setattr(SqlStackWriter, "commit", fail)
        project.take(directory=project.folder / "out")
    assert project.world.store.stacks(deleted=True) == []
    assert len([*(project.folder / "out").iterdir()]) == files
    project.take(directory=project.folder / "out")
    project.assert_settled()


def test_a_directory_that_cannot_be_made_leaves_no_stack(project):
    (project.folder / "file").touch()
    with pytest.raises(Refused, match="Cannot write"):
        project.take(directory=project.folder / "file/out")
    assert project.world.stacks.list() == []
