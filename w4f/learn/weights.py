"""The learner's named weights, with a section for each job."""

# Induction. A rule's cost estimates how likely it is to fail on another page; a label or a meaningful id is about 1.

# An identifier that a program made, or that holds the page's own data, will not be on the next page.
UNSTABLE_COST = 6.0

# Repair. A score is the log-odds that a location on a new page is the field, against the field being absent.

# The weight of each feature. `python -m benchmarks.fit_repair --write` fits this table and rewrites it.
REPAIR = {
    "bias": -5.9,
    "same_label": 5.28,
    "label_detached": -2.58,
    "related_label": 4.32,
    "unrelated_label": -2.9,
    "label_as_plain_text": 4.02,
    "label_lost": -1.25,
    "same_caption": 2.56,
    "other_caption": -2.82,
    "same_specific_kind": 1.42,
    "only_of_its_kind": 2.02,
    "other_kind": -5.05,
    "same_shape": 1.02,
    "same_wording": 2.69,
    "same_phrase": 2.5,
    "digits_lost": -4.02,
    "digits_gained": -1.01,
    "letters_lost": -4.0,
    "in_brackets": -2.0,
    "length_differs": -4.67,
    "capitals_differ": -1.28,
    "leading_digits_differ": -2.05,
    "more_text_nodes": -1.71,
    "same_class": 1.4,
    "same_outer_classes": 0.36,
    "same_class_words": 1.99,
    "same_outer_words": 0.25,
    "field_name_in_class": 1.8,
    "field_name_around": 0.38,
    "same_tag": 1.27,
    "same_path": 0.91,
    "same_link_folder": 1.66,
    "same_link_text": 3.5,
    "both_h1": 4.06,
    "h1_lost": -1.18,
    "h1_gained": -0.9,
    "subheading_gained": -1.1,
    "entered_boilerplate": -0.99,
    "same_text_before": 2.34,
    "same_text_after": 1.57,
    "same_second_neighbours": 1.09,
    "same_neighbour_form": 1.03,
    "distance_from_h1_differs": -0.67,
    "same_sibling_position": 1.37,
    "specific_kind_in_same_position": 2.27,
    "column_in_same_position": 1.5,
    "similar_neighbour_changed": -1.83,
    "same_section": 0.0,
    "one_of_many": -1.72,
    "entered_list": -1.93,
    "same_list_heading": 2.15,
    "field_name_in_heading": 1.4,
    "items_link_to_same_folder": 2.5,
    "items_lead_with_digits": 2.3,
    "item_count_differs": -1.83,
    "part_of_a_list": -2.46,
    "mixed_containers": -1.5,
    "last_lengths_differ": -3.0,
    "last_digits_lost": -1.0,
    "same_vocabulary": 3.26,
    "saved_value": 9.0,
    "exactly_saved_value": 1.61,
    "saved_items_on_other_item": 2.42,
    "saved_text_on_other_item": 2.85,
    "saved_headline_on_other_item": -2.0,
    "metadata_agrees": 7.25,
    "metadata_disagrees": -1.07,
    "class_of_a_copy": 0.42,
    "class_words_of_a_copy": 0.42,
    "text_before_a_copy": 0.09,
    "still_repeated": 0.0,
    "no_longer_repeated": -1.49,
    "copy_agrees": 1.77,
    "copy_disagrees": -2.11,
    "template_text": -3.25,
    "class_of_something_else": -1.18,
    "unrelated_class_words": -0.45,
    "class_lost_in_same_design": -1.26,
    "qualifier_around": -4.0,
}
# On held-out sites, a lower threshold invents more deleted values, and a higher one mostly refuses right ones.
REPAIR_MIN_PROBABILITY = 0.7
# Values that overlap this far confirm each other, though a list has gained or lost some items.
REPAIR_CONFIRMING_OVERLAP = 0.8
# What a location scores when nothing relates it to the field.
REPAIR_UNRELATED_SCORE = -6.0
# How far the columns of a list must score above that on average, for it to be the saved records.
REPAIR_MIN_RECORDS_EVIDENCE = 3.6
# By how much that list must lead any other with different values: about twice the odds.
REPAIR_RECORDS_MARGIN = 0.7
# A value that the old rule still finds, and that scores this much, is not suspected of being another field's.
DRIFT_SETTLED_SCORE = 6.0
# By how much another location must lead before the rule is said to have moved: twenty times the odds.
DRIFT_MARGIN = 3.0

# Proposals. A score is the log-odds of a candidate against choosing none. `python -m benchmarks.fit_proposals --write`
# fits these tables and rewrites them.

# That an element shows the product's price.
PRICE = {
    "bias": 1.87,
    "distance_from_headline": -1.18,
    "before_headline": -1.79,
    "in_link": -1.75,
    "in_boilerplate": -1.94,
    "among_related": -2.46,
    "hidden": -1.44,
    "has_currency": 1.22,
    "named_price": 1.42,
    "region_named_price": 0.9,
    "named_current": 0.5,
    "named_former": -2.48,
    "named_other_amount": -1.56,
    "struck_through": -4.09,
    "labelled_price": 1.19,
    "labelled_other_amount": -1.57,
    "further_words": -0.83,
    "is_zero": -6.0,
    "distance_from_cart_button": -0.01,
    "amount_repeats": 0.87,
    "like_other_prices": -3.96,
    "amount_in_description": 2.64,
    "earlier_prices": -3.76,
}

# That a code is the shop's own for the product.
SKU = {
    "bias": -2.04,
    "distance_from_headline": -0.01,
    "before_headline": -0.02,
    "in_link": -2.0,
    "in_boilerplate": -1.0,
    "among_related": -1.5,
    "hidden": -0.56,
    "embedded_sku": 2.7,
    "embedded_id": 1.8,
    "in_attribute": 1.26,
    "in_address": 1.89,
    "another_code_is_shown": -1.1,
    "sku_label": 4.59,
    "other_code_label": -0.42,
    "named_sku": 2.59,
    "one_of_many": -3.0,
    "is_short": -1.02,
    "agrees_with_embedded": 1.66,
    "agrees_with_address": 2.82,
}

# That a text tells whether the product can be had.
STOCK = {
    "bias": 2.98,
    "distance_from_headline": -0.17,
    "before_headline": -0.89,
    "in_link": -1.9,
    "in_boilerplate": -2.31,
    "among_related": -1.08,
    "hidden": -4.83,
    "named_stock": 2.2,
    "further_words": -1.55,
    "one_of_many": -1.08,
    "of_one_variant": -0.86,
    "sold_out_beside_cart_button": -2.92,
}

# That a block of text belongs to an article's body.
BODY = {
    "bias": -3.66,
    "length": 1.93,
    "link_share": -3.15,
    "ends_a_sentence": 1.18,
    "is_paragraph": 0.61,
    "is_subheading": 1.61,
    "is_item_or_cell": 1.73,
    "in_quotation": 1.55,
    "in_italics": 0.0,
    "is_headline": -3.17,
    "before_headline": -1.63,
    "named_body": 0.06,
    "named_caption": -2.41,
    "named_extra": -1.5,
    "in_comments": -3.17,
    "in_boilerplate": -1.81,
    "among_related": -1.97,
    "hidden": -1.14,
    "in_main_element": 1.18,
    "child_of_main_element": 0.27,
    "like_main_paragraphs": 0.78,
    "among_main_paragraphs": 0.67,
    "distance_from_main_paragraphs": -2.87,
    "prose_around": 1.13,
}

# That a page is a product's or an article's, and not of another kind.
KIND = {
    "bias": -4.04,
    "product_item": 3.07,
    "product_by_open_graph": 2.0,
    "product_price_embedded": 2.44,
    "product_price_shown": 1.59,
    "product_price_in_list": -4.32,
    "product_code": 1.37,
    "product_code_labelled": 3.35,
    "product_stock_shown": 1.61,
    "product_cart_button": 1.43,
    "article_item": 2.6,
    "article_by_open_graph": 3.24,
    "article_beside_cart_button": -2.14,
    "article_date": 1.77,
    "article_body_length": 5.47,
    "article_body_missing": -1.05,
    "article_body_in_list": -4.26,
    "article_outweighed_by_list": -1.85,
}

# That a link leads to the next page.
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
