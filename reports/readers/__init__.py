"""Readers of transcripts and row files. Each gives checked frames of rows."""
