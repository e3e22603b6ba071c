"""What the games of a run or an analysis show."""
