"""A UCI engine that plays the moves of its Script option, for both sides, and misbehaves on cue.

In place of a move, the script may say crash, refuse, hang, flood or slow:MOVE. A move may end in
@SCORE, or in @SCORE>BOUND. The score `games` is the number of games that the process has begun.
$MOCK_OPTIONS holds more `option` lines.
Every command is appended to the file $MOCK_COMMANDS, after the engine's process id.
"""

import os
import sys
import time

OPTIONS = """\
id name Mock
option name Script type string default <empty>
option name Skill Level type spin default 20 min 0 max 20
option name Margin[2] type spin default 0 min -100 max 100
option name Style type combo default Solid var Solid var Very Risky
option name Ponder type check default false
option name Clear Hash type button
uciok"""
FOOLS_MATE = "f2f3 e7e5 g2g4 d8h4"


def answer(step, games):
    if step == "refuse":
        print("info string the network does not fit", end="")
        sys.exit(1)
    if step == "crash":
        sys.exit("the mock crashed")
    while step == "flood":
        print("info nodes 1")
    if step == "hang" or step.startswith("slow:"):
        time.sleep(600 if step == "hang" else 0.1)
    move, _, score = step.removeprefix("slow:").partition("@")
    score, _, bound = score.replace("games", str(games)).partition(">")
    if score:
        score = f"mate {score[1:]}" if score[0] == "M" else f"cp {score}"
        print(f"info depth 3 multipv 1 score {score}")
        print("info depth 3 multipv 2 score cp -9999\ninfo string score cp -9999")
    if bound:
        print(f"info depth 4 score cp {bound} lowerbound")
    print(f"bestmove {move}")


def main():
    script, ply, games = FOOLS_MATE.split(), 0, 0
    for line in sys.stdin:
        with open(os.environ["MOCK_COMMANDS"], "a") as commands:  # noqa: PTH123
            commands.write(f"{os.getpid()} {line}")
        word = line.split()[0]
        if word == "uci":
            print(OPTIONS.replace("uciok", f"{os.environ.get('MOCK_OPTIONS', '')}\nuciok"))
        elif word == "ucinewgame":
            games += 1
        elif word == "isready":
            print("readyok")
        elif line.startswith("setoption name Script value"):
            script = line.split()[4:]
        elif word == "position":
            ply = len(line.partition(" moves ")[2].split())
        elif word == "go":
            if "MOCK_REPORTS" in os.environ:
                print("[PDATA+] searches = 1", file=sys.stderr)
            answer(script[ply % len(script)], games)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
