"""A document laid out for each medium, by that module's ``render``."""
