"""What plays a job's games, behind one interface."""
