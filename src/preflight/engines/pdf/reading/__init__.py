"""Reads a PDF once into the model."""
