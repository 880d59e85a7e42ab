"""The fields of the common kinds of page: a product, an article, and any other schema.org item."""
