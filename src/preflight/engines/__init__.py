"""Asset to observations. No database, tenant or profile."""
