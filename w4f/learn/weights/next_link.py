"""The weights of the next-page link. A score is the log-odds of a link against choosing none.

`python -m benchmarks.fit_next_link --write` fits the table and rewrites it.
"""

NEXT_LINK = {
    "bias": -3.12,
    "rel_next": 4.77,
    "says_next": 4.1,
    "says_more": 0.5,
    "mentions_next": 1.57,
    "titled_next": 3.5,
    "named_next": 2.51,
    "icon_points_on": 1.49,
    "icon_named_next": 1.5,
    "arrow": 2.5,
    "double_arrow": 1.45,
    "follows_current_page": 2.5,
    "same_target_as_successor": 2.51,
    "several_targets": -3.01,
    "in_head": -3.73,
    "in_pager": 1.0,
    "page_number_in_address": 0.94,
    "more_with_page_number": 2.08,
    "beside_numbers": 0.47,
    "address_like_numbers": 1.01,
    "address_unlike_numbers": -1.04,
    "skips_successor": -3.0,
    "after_last_number": -1.01,
    "leads_back": -6.0,
    "in_slideshow": -5.0,
    "named_other_end": -3.0,
    "disabled": -7.0,
    "says_newer": -4.0,
    "leads_to_other_item": -4.01,
    "loads_more": 3.5,
    "numbers_disagree": -1.5,
    "says_title": -4.5,
    "leads_to_itself": -7.0,
    "beside_last_of_all": -4.0,
    "among_years": -3.0,
    "icon_with_page_number": 1.0,
}

# What a path to the link costs, on the scale of induction's costs. These are set by hand: they order paths that all
# give the same on the pages at hand.
PATH_COSTS = {
    "rel_next": 0.7,
    "level": 0.2,
    "text": 2.0,
    "icon": 2.5,
    "after_current_page": 2.5,
    "named_current": 1.0,
    "other_link": 3.0,
    "in_head": 6.0,
}
# The share of its selector's cost that naming the pager adds.
REGION_SHARE = 0.5
