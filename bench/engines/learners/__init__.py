"""Games that stop for learners: those of the environments, and those of a Policy."""
