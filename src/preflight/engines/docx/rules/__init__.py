"""The Word rules, by subject. Each is a pure function of the document, with its metadata beside it."""
