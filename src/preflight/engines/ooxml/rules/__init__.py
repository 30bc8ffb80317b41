"""Checks that hold for more than one kind of Office file. Each engine adds its own advice."""
