"""Runs the stacks of a project file: their clouds, their inputs and their order."""
