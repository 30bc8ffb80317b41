"""The HTTP interface: it parses, authenticates, calls a feature and renders."""
