"""Planning: works out what a run would do, and writes nothing."""
