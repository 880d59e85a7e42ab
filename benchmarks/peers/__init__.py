"""What a competent user would write by hand. Each module has one function for each workload that it can express."""
