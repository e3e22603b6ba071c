"""What each of the other commands says."""
