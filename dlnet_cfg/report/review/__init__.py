"""A review: `outline` says it in sentences, which `text` and `markdown` lay out, and `document` gives it as data."""
