"""Resamples and folds of ``rows``, of rows with ``amounts`` and of ``clusters``, and their uses.

The ``bootstrap`` gives intervals, and ``optimism`` what a chosen threshold will do on new data.
"""
