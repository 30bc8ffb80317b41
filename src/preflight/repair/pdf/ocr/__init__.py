"""Recognizes the text that a page shows only as a picture."""
