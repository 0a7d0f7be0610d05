"""The engine: turns a template into a plan, and applies the plan to the cloud.

`plan/` works out the changes and writes nothing. `apply/` makes them. The modules at this level are
shared by both, and `traversal.py` and `decide.py` are the place to start. The engine knows no
resource type by name.
"""
