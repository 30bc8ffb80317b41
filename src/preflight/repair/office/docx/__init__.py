"""Fixes Word documents."""
