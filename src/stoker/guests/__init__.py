"""What software inside a server sees: user data, signal URLs and its deployments."""
