"""Where a crawl starts, and which addresses are one page."""
