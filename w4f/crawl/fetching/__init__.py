"""Sending a crawl's requests, at each host's pace and by its rules."""
