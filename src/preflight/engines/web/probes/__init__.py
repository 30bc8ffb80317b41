"""The rules of depth "full", which drive or re-render the page."""
