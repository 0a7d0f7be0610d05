"""Lets `python -m stoker` stand for `stoker`."""

from stoker.cli import main

main()
