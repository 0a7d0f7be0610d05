"""The data types and protocols that all packages share. It imports no other part of Stoker."""
