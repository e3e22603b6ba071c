"""The game itself: rules, table, chance, recall, the reference engine and its narration."""
