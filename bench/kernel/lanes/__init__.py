"""The passes over the lanes, and their vector code."""
