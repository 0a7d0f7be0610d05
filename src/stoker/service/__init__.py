"""What the HTTP service and its workers need of the facade. None of it is public API.

A request is checked and stored as an *order* (`commands`, `orders`). A dispatcher then has
`runner.run_stored` called for that stack, which needs nothing but the store. So a restart, or
another machine, carries on where this one stopped.

Apart from `tokens`, `runner` and `orphan_trusts`, these modules block: call them from a thread
with no event loop.
"""
