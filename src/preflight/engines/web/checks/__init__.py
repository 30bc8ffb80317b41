"""The rules of depth "standard" that need more than a script in the page."""
