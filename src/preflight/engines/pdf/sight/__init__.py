"""The one answer to whether a sighted reader can see a letter."""
