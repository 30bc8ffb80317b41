"""Infers a document's structure from what its pages show, without looking at its tags."""
