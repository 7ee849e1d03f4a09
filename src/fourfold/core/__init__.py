"""The metric definitions, sorting, and the counts at every threshold."""
