"""Files become batches of columns.

A format is a `FileTable` that delivers cells, and `formats.Opener` chooses it. Picking columns,
reading numbers and pairing with a truth file are the same for every format.
"""

from fourfold.inputs.files.data_file import DataFile
from fourfold.inputs.files.opening import open_data

__all__ = ["DataFile", "open_data"]
