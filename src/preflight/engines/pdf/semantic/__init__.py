"""The document model: what a PDF says, as plain data. Only `building` needs a parser."""
