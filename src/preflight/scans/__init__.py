"""Scans of one asset, and all that single and site scans share."""
