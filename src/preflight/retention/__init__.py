"""The life and deletion of stored data."""
