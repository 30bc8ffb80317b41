"""Fixes one file from end to end: scan, fix, check that no harm was done, and scan again."""
