"""Finds accessibility faults in PDF, Word, HTML, URLs and whole sites."""

__version__ = "1.1.0b1"
