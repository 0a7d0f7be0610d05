"""The words that every other part shares. Nothing here imports the rest of Stoker."""
