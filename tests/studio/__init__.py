"""The studio's tests are a package, so that they can share one browser."""
