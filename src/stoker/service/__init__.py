"""The logic behind the HTTP service and its workers. None of it is public API.

A request is checked and stored as a *job* (`accept`, `jobs`). A dispatcher then arranges a call of
`runner.run_stored` for that stack. The runner needs only the store, so the job can continue after
a restart or on another machine.

Apart from `tokens`, `runner` and `orphan_trusts`, these modules block: call them from a thread
with no event loop.
"""
