"""Fixes Word, PowerPoint and Excel files."""
