"""A model of a project's objects, for questions that are asked before a change is applied."""
