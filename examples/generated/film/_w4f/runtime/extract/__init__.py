"""What rules call to find nodes and to take values from them. Nothing here fetches."""
