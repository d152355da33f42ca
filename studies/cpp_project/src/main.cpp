// A bot for the dice game Pig. It reads "score rival_score pot" and answers ROLL or HOLD.
#include <cstdio>

#include "policy.h"

int main() {
    Turn turn;
    while (std::scanf("%d %d %d", &turn.score, &turn.rival_score, &turn.pot) == 3) {
        std::puts(should_hold(turn) ? "HOLD" : "ROLL");
        std::fflush(stdout);
    }
}
