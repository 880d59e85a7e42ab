"""The pages that a job keeps as they were fetched."""
