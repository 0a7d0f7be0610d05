"""Heat's native API, for users."""
