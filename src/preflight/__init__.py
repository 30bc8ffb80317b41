"""Finds accessibility faults in PDF, Word, HTML, URLs and whole sites."""

__version__ = "1.0.0b1"
