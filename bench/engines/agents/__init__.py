"""Games of agents: programs that are told of each card in lines of text."""
