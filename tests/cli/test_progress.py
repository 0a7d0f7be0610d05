"""The live view stays short, however large the stack is."""

from stoker.cli.progress import progress
from stoker.cli.terminal import Stream
from stoker.model.instance import Action, Status
from stoker.model.stack import Event


def test_a_burst_of_events_is_summarised(monkeypatch, capsys):
    monkeypatch.setattr(Stream, "takes_escapes", True)
    paths = [f"group/{number}" for number in range(20_000)]
    view = progress("big", paths)
    for number, path in enumerate(paths):
        view.event(Event(0, path, Action.CREATE, Status.FAILED if number % 2 else Status.COMPLETE))
    with view:
        pass
    shown = capsys.readouterr().err
    assert shown.count("\n") < 50
    assert (shown.count("create failed"), shown.count("created")) == (20, 20)
    assert "9,980 more resources" in shown
