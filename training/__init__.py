"""Trains the tagger's models: `make train`."""
