"""Fonts: their encodings, CMaps and embedded programs."""
