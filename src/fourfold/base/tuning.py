"""How much is worked on at once.

Read these as ``tuning.NAME`` and never import one: the tests shrink them all, so that a few rows
take the paths that millions do.
"""

BLOCK_ROWS = 1 << 16  # few enough for the arrays made from them to stay in the processor's cache
SPAN_ROWS = 1 << 18  # a thread's share of a pass that makes few arrays
COUNTED_ROWS = 1 << 20  # a thread's share of a pass that only counts booleans
SHARED_SORT_ROWS = 1 << 18  # from which threads pay in a sort
FEW_ROWS = 1 << 11  # up to which the number of NumPy's calls matters more than their work
SHORT_KEY_ROWS = 1 << 14  # from which 32-bit keys pay for settling the rows that share one
DOT_LENGTH = 8192  # BLAS sums this many products in one thread, and so always rounds alike
STRETCHES = 64  # that a block is cut into, to find where an operating point can lie
SCORE_INTERVALS = 64  # each is searched over hundreds of matrices
REDRAWN_COUNTS = 1 << 16  # each such batch has its own seed, so the draws change with this
