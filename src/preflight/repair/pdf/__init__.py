"""Fixes a PDF."""
