"""How large a sample is, and what it shows when none of it is wrong."""

from math import ceil, comb

SMALLEST_BATCH = 5
# One wrong document sends all of its batch to be confirmed one by one.
LARGEST_BATCH = 200
_WRONG_SHARE = 0.1
# A sample may miss them one time in this many.
_ODDS = 20


def sample_size(documents: int) -> int:
    """Enough to catch a batch of which a tenth is wrong, but at most half of it, or it would save too little."""
    wrong = ceil(documents * _WRONG_SHARE)
    enough = next(size for size in range(1, documents + 1) if _catches(documents, size, wrong))
    return min(enough, ceil(documents / 2))


def most_missed(documents: int, size: int) -> int:
    """With more wrong documents than this, 19 samples in 20 would hold one of them."""
    return next(wrong for wrong in range(1, documents + 1) if _catches(documents, size, wrong)) - 1


def _catches(documents: int, size: int, wrong: int) -> bool:
    return _ODDS * comb(documents - wrong, size) <= comb(documents, size)
