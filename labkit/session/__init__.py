"""The public Analysis. It stands above the pages, because it can write them."""
