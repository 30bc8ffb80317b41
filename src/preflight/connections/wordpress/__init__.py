"""WordPress, through its REST API and a plugin that replaces files."""
