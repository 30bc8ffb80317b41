"""Fixes one file from end to end: scan, fix, check that no harm was done, and scan again.

The service does the same in durable jobs, and keeps their questions and answers.
"""
