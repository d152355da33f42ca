"""A stand-in bot: reads what each lot is worth to it, and bids."""

import sys

SHARE = 0.95  # tune 0..1 Part of a lot's worth to bid
SKIP_BELOW = 30  # tune 0..80

for worth in map(int, sys.stdin):
    print(SHARE * worth if worth >= SKIP_BELOW else 0, flush=True)
