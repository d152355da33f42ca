"""A stand-in bot: reads what each lot is worth to it, and bids."""

import sys

options = dict(zip(sys.argv[1::2], sys.argv[2::2]))
share, skip_below = float(options["--share"]), int(options["--skip_below"])
for worth in map(int, input().split()):
    print(share * worth if worth >= skip_below else 0)
