"""The weights of the learner's named features: a module for each job, and a script in `benchmarks` that fits it."""
