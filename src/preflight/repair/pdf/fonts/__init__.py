"""The fixes of fonts."""
