"""Scans of whole sites: discovery, page work and the sum of both."""
