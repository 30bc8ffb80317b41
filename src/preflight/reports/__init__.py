"""A result to bytes, and the signing of evidence. Pure."""
