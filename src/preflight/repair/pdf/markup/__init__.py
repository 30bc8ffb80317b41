"""The one way from the document model to HTML, for the reading view and the web version."""
