"""The states of a page that only acting on it shows: exploring, and journeys."""
