"""A stack's revisions: recording them, reading them and comparing them."""
