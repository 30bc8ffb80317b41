"""How the analysis asks its models, and what it tells them of a page."""
