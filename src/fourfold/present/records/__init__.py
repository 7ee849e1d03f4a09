"""An evaluation as strict JSON data, and back again."""
