"""Teardown without a stack: list a project, select objects, and have the engine delete them.

One scan (`selection`) has these steps. `inventory` lists the project. `relations` and `neutron`
build the dependency graph. `selectors` and `openshift` select objects. `owners` and `children` find
the objects that belong to stacks. `deletion_plan` decides which objects can be deleted, in order.
`sweeper` deletes those with `deleters`, and scans again until nothing more can be deleted.
"""
