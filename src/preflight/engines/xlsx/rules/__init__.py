"""The rules for sheets, by subject."""
