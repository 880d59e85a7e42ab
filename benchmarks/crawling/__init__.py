"""The sites and the crawlers of `benchmarks.crawl` and `benchmarks.broad_crawl`."""
