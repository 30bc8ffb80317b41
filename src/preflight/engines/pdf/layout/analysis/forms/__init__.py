"""What a form asks at each of its fields, and where those are read."""
