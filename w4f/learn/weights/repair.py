"""The weights of repair. A score is the log-odds that a location on a new page is the field, against its absence."""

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
