"""Many machines: Temporal hands each stack's stored orders to one of any number of workers."""
