"""The work of `preflight scan`."""
