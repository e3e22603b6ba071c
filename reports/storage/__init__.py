"""Row writers, the manifest, and whole-file writes."""
