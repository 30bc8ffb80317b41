"""One scan is one line: `examine` a source, then `judge` what was found. No database and no tenant."""
