"""Worker processes, in which a strategy may use a whole core, hang or crash without harm."""
