"""Pages as crawlers and browsers store them: WARC, HAR, MHTML, and a page beside the folder of its pictures."""
