"""Who can reach what: pure functions over a `Project`, live or predicted.

`Reachability(project, stack)` answers three questions:

- `query("app", "db", "tcp", 5432)` gives an `Answer`, whose `reachable` is True, False or None.
  Each end is a resource path, an address, a CIDR or `internet`.
- `to_url("app", url)` is the same for the host and port of a URL.
- `openings()` lists what is open from the internet, with the resource that opens it.

`preview.forecast` makes a `Reachability`: `read_live(session)` for the stack as it is, and
`forecast(session, prepared)` for the stack before and after a plan. The texts may contain secrets,
so pass an answer through `masked(answer, session.secrets)`.
"""

from stoker.preview.reach.queries import INTERNET, Reachability, masked
from stoker.preview.reach.topology import StackObjects

__all__ = ["INTERNET", "Reachability", "StackObjects", "masked"]
