"""A document in a terminal, in Markdown, on a page or as a figure."""
