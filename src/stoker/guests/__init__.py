"""What software inside a server sees: user data, signal URLs and its deployments.

Everything that a guest reads or writes is a document on the shelf, so the process that listens for
guests need not be the one that runs the stack. A server type needs only `agent`, and a listener
only `keys` and `receive`.
"""
