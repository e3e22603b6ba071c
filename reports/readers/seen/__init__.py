"""Read the files that show every card turned: flips, rows of guesses and transcripts."""
