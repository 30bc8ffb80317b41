"""The words that a page shows only in its pictures."""
