"""The operations on a stack. Only this package starts an engine run."""
