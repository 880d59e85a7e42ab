"""The weights of the next-page link. A score is the log-odds of a link against choosing none.

`python -m benchmarks.fit_next_link --write` fits the table and rewrites it.
"""

NEXT_LINK = {
    "bias": -3.48,
    "rel_next": 3.9,
    "says_next": 4.4,
    "says_more": 0.5,
    "mentions_next": 1.67,
    "titled_next": 3.5,
    "named_next": 2.71,
    "icon_points_on": 1.48,
    "arrow": 3.0,
    "double_arrow": 1.54,
    "follows_current_page": 2.91,
    "same_target_as_successor": 2.37,
    "several_targets": -2.98,
    "in_head": -2.1,
    "in_pager": 0.66,
    "beside_numbers": 0.51,
    "page_number_in_address": 0.66,
    "in_slideshow": -5.03,
    "named_other_end": -3.0,
    "leads_to_other_item": -4.02,
}
