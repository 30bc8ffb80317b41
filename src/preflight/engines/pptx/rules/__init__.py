"""The rules for slides, by subject."""
