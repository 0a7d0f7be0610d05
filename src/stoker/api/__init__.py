"""The HTTP service: Heat's native and CloudFormation APIs, and the routes that guests use.

`gateway` is the only part on the listener's event loop. Each route is a plain function, which runs
on a thread.
"""
