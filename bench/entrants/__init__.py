"""Try and play files that may hang, print or kill their process, each in a process of its own."""
