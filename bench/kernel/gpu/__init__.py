"""Many threads that each play one game at a time: the code that a GPU runs."""
