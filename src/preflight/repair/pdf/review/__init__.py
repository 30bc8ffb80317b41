"""The review of a PDF's tags: what a person is shown, and how their corrections are written."""
