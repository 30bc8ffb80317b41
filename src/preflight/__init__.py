"""Finds accessibility issues in documents, pages and whole sites, and fixes documents."""

__version__ = "1.2.0b1"
