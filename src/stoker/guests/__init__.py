"""Support for software inside servers: user data, signal URLs and software deployments.

Everything that a guest reads or writes is in the document store, so the process that listens for
guests need not be the one that runs the stack. A server type needs only `agent`, and a listener
only `keys` and `receive`.
"""
