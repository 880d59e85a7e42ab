"""What the learner works out about one page: its index, its texts, and the paths to its nodes."""
