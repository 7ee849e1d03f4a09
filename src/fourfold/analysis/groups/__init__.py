"""A model's results for each value of a ``by`` column, and what they show together."""
