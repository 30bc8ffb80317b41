"""Recognizes the text of pages that are only pictures, with Tesseract."""
