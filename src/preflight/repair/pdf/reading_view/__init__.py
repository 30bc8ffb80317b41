"""The reading view: a document as a screen reader meets it, beside pictures of its pages."""
