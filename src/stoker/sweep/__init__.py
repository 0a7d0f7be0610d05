"""Teardown with no stack: list a project, choose objects, and have the engine delete them.

`survey` lists, `selectors` and `openshift` choose, `relations` says what holds what, `owners`
and `lodgers` say what is a stack's, and `deciding` works out what can go: `judging` is one such
look. `walking` has the engine run `removal` on each, and `rounds` repeats until nothing can go.
"""
