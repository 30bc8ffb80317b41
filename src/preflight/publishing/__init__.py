"""Puts fixed copies where their originals are, and takes them back."""
