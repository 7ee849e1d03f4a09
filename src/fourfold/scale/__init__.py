"""The same results for more rows than fit in memory, from disk or a Spark cluster."""
