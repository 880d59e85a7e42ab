"""The weights of proposals. A score is the log-odds of a candidate against choosing none.

`python -m benchmarks.fit_proposals --write` fits these tables and rewrites them.
"""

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
    "bias": -4.37,
    "product_item": 3.14,
    "product_by_open_graph": 2.0,
    "product_price_embedded": 2.56,
    "product_price_shown": 1.58,
    "product_price_in_list": -4.25,
    "product_code": 0.58,
    "product_code_labelled": 2.65,
    "product_stock_shown": 1.83,
    "product_price_with_stock": 1.73,
    "product_cart_button": 1.51,
    "product_in_a_shop": 1.42,
    "article_item": 2.66,
    "article_by_open_graph": 3.26,
    "article_beside_cart_button": -2.13,
    "article_date": 1.79,
    "article_body_length": 5.83,
    "article_body_missing": -1.04,
    "article_body_in_list": -4.27,
    "article_outweighed_by_list": -1.8,
}
