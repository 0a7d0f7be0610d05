"""Teardown with no stack: list a project, choose objects, and have the engine delete them.

`survey` lists, `selectors` and `openshift` choose, `relations` says what holds what, `deciding`
works out what can go, `removal` hands that to the engine, and `rounds` repeats until nothing can.
"""
