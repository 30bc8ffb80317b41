"""Reads the pictures of web pages for the web engine, which lies below the recognizer."""
