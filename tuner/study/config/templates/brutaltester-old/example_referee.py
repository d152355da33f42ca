"""A stand-in referee that speaks in ### lines: two bots bid for 20 lots, one lot a turn."""

import random

if (line := input()).startswith("###Seed"):
    random.seed(int(line.split()[1]))
    input()  # ###Start 2

profits = [0.0, 0.0]
for _ in range(20):
    worths, bids = [random.randint(1, 100), random.randint(1, 100)], []
    for seat, worth in enumerate(worths):
        print(f"###Input {seat}\n{worth}\n###Output {seat} 1", flush=True)
        try:
            bids.append(float(input()))
        except ValueError:
            print(f"###Error {seat} InvalidInput: a bid is a number\n###End {1 - seat} {seat}")
            raise SystemExit from None
    if bids[0] != bids[1]:
        buyer = bids.index(max(bids))
        profits[buyer] += worths[buyer] - bids[buyer]

print("###End", "01" if profits[0] == profits[1] else "0 1" if profits[0] > profits[1] else "1 0")
