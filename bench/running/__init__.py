"""From a request to tallies: the job, its plan, the pools that play it, and checkpoints."""
