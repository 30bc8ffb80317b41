"""LibreOffice, confined as the parsers are. It converts old formats, and draws charts, shapes and slides."""
