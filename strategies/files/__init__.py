"""Users' files: scripts, notebooks, folders and zips."""
