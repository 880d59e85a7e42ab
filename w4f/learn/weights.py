"""The learner's named weights, with a section for each job."""

# Induction. A rule's cost estimates how likely it is to fail on another page; a label or a meaningful id is about 1.

# An identifier that a program made, or that holds the page's own data, will not be on the next page.
UNSTABLE_COST = 6.0
