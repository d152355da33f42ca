"""A stand-in referee: sealed bids for 20 lots. Run as: example_referee.py BOT BOT SEED"""

import random
import subprocess
import sys

*bots, seed = sys.argv[1:]
rng = random.Random(int(seed))
worths = [[rng.randint(1, 100) for _ in range(20)] for _ in bots]
bids = []
for bot, own in zip(bots, worths):
    question = " ".join(map(str, own))
    answer = subprocess.run(bot.split(), input=question, stdout=subprocess.PIPE, text=True)
    bids.append([float(word) for word in answer.stdout.split()])

for seat, own in enumerate(worths):
    if len(bids[seat]) != len(own):
        print(-1)  # A negative score says that the bot failed.
        continue
    rivals = [other for other in bids[:seat] + bids[seat + 1 :] if len(other) == len(own)]
    lots = zip(own, bids[seat], *rivals)
    profit = sum(worth - bid for worth, bid, *others in lots if bid > max(others, default=0))
    print(max(0, round(profit)))
