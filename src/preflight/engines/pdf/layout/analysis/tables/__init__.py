"""From the lines that are in tables to rows, columns and header cells."""
