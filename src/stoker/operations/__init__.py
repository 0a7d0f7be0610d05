"""The operations on a stack. Only this package starts an engine run.

`plan`, `apply`, `rollback` and `delete` each implement one operation, and `run` records it. The
command line (through `up` and `down`) and the service (through its job handlers) both call them.
`policy` lists the intended differences between those two callers.
"""
