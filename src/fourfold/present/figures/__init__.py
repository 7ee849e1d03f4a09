"""The charts as Matplotlib figures."""
