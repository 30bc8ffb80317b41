"""The web version: a tagged PDF as one HTML page, for the public."""
