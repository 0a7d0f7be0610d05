"""Runs the service on many machines: Temporal gives each stack with jobs to one worker.

Temporal receives only a stack's ID, and digests of the service's rules and restrictions. It chooses
a worker, and notices when that worker dies. The store holds the jobs, and the lease that permits a
worker to run the stack.

Only `settings` can be imported without the extra `temporal`.
"""
