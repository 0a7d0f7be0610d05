"""Many machines: Temporal hands each stack's stored orders to one of any number of workers.

Temporal is told a stack's ID and nothing else. It decides who should run the stack, and notices
when that worker dies. The store decides who may, and holds all that there is to do.

Only `settings` can be imported without the extra `temporal`.
"""
