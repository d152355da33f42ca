"""Light cycles on a small grid, in cg-brutaltester's old protocol. The last one riding wins.

Each turn a bot gets its own cell, then every cell that is taken, and answers with a direction.
"""

import random

SIZE = 10
STEPS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}

while (words := input().split())[0] != "###Start":
    random.seed(int(words[1]))
free = {(x, y) for x in range(SIZE) for y in range(SIZE)}
taken = random.sample(sorted(free), int(words[1]))
heads, out = dict(enumerate(taken)), []
free -= set(taken)

while len(heads) > 1:
    for seat, (x, y) in list(heads.items()):
        print(f"###Input {seat}\n{x} {y}")
        print(*(f"{column},{row}" for column, row in taken))
        print(f"###Output {seat} 1", flush=True)
        move = input()
        if move not in STEPS:
            print(f"###Error {seat} InvalidInput {move}")
        dx, dy = STEPS.get(move, (0, 0))
        heads[seat] = (x + dx, y + dy)
        if heads[seat] in free:
            free.remove(heads[seat])
            taken.append(heads[seat])
        else:
            del heads[seat]
            out.append(seat)
        if len(heads) == 1:
            break

print("###End", *heads, *reversed(out))
