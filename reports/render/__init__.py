"""Figures as text, pages, charts and files."""
