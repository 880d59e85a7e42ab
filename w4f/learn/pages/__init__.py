"""Analysis of one page: its index, its texts, its repeated elements, and the paths to its nodes."""
