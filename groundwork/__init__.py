"""What the other packages share: the rules, labels, messages and command lines."""
