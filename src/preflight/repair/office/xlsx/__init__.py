"""Fixes Excel workbooks."""
