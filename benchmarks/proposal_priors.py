"""What each feature of a proposal is expected to weigh, in log-odds. Fitting starts here, and may not change a sign."""

PRIORS = {
    "PRICE": {
        "bias": 1.5, "distance_from_headline": -1.5, "before_headline": -1.0, "in_link": -2.0, "in_boilerplate": -2.0,
        "among_related": -1.5, "hidden": -2.0, "has_currency": 2.0, "named_price": 1.5, "region_named_price": 1.0,
        "named_current": 1.0, "named_former": -2.5, "named_other_amount": -1.5, "struck_through": -4.0,
        "labelled_price": 0.5, "labelled_other_amount": -2.0, "further_words": -1.5, "is_zero": -6.0,
        "distance_from_cart_button": -0.5, "amount_repeats": 1.0, "like_other_prices": -3.0,
        "only_amount": 1.5, "amount_in_description": 2.0, "higher_of_a_pair": -1.5, "in_teaser": -2.0,
        "earlier_prices": -2.5,
    },
    "SKU": {
        "bias": -1.0, "distance_from_headline": -0.5, "before_headline": -0.1, "in_link": -2.0,
        "in_boilerplate": -1.0, "among_related": -1.5, "hidden": -0.5, "embedded_sku": 4.0, "embedded_id": 2.5,
        "in_attribute": 1.5, "in_address": 1.2, "another_code_is_shown": -1.0, "sku_label": 4.0,
        "other_code_label": -0.5, "named_sku": 2.5, "one_of_many": -3.0, "is_short": -1.0,
        "agrees_with_embedded": 1.5, "agrees_with_address": 2.5, "used_in_markup": 1.0,
    },
    "STOCK": {
        "bias": 2.0, "distance_from_headline": -1.5, "before_headline": -1.0, "in_link": -2.0, "in_boilerplate": -2.0,
        "among_related": -1.5, "hidden": -4.0, "named_stock": 2.5, "further_words": -1.5, "one_of_many": -1.5,
        "named_delivery": -3.0, "of_one_variant": -3.0, "in_teaser": -2.0, "sold_out_beside_cart_button": -4.0,
    },
    "BODY": {
        "bias": -3.5, "length": 1.0, "link_share": -3.0, "ends_a_sentence": 0.7, "is_paragraph": 0.7,
        "is_subheading": 0.7, "is_item_or_cell": 0.3, "in_quotation": 1.0, "in_italics": -1.0, "is_headline": -3.0,
        "before_headline": -1.5, "named_body": 0.5, "named_caption": -2.5, "named_extra": -1.5, "in_comments": -3.0,
        "in_boilerplate": -1.0, "among_related": -1.5, "hidden": -2.0, "in_main_element": 1.5,
        "child_of_main_element": 0.7, "like_main_paragraphs": 1.0, "among_main_paragraphs": 1.0,
        "distance_from_main_paragraphs": -2.0, "prose_around": 1.0,
    },
    "KIND": {
        "bias": -3.0, "product_item": 3.0, "product_by_open_graph": 2.0, "product_price_embedded": 2.0,
        "product_price_shown": 2.0, "product_price_in_list": -4.0, "product_code": 1.0, "product_code_labelled": 2.0,
        "product_stock_shown": 1.5, "product_price_with_stock": 1.5, "product_cart_button": 2.0,
        "product_beside_catalogue": -3.0, "product_beside_pager": -3.0,
        "product_price_plain": 1.5, "product_quantity_field": 1.5, "product_in_a_shop": 1.0,
        "article_item": 3.5, "article_by_open_graph": 1.5,
        "article_beside_cart_button": -2.0, "article_date": 1.0, "article_body_length": 6.0,
        "article_body_missing": -1.0, "article_body_in_list": -4.0, "article_outweighed_by_list": -1.5,
    },
}  # fmt: skip
