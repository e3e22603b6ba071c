"""Keep a run's games, and go on from them."""
