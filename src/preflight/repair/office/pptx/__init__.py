"""Fixes PowerPoint presentations."""
