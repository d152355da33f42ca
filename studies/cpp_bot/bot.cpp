// A bot for the dice game Pig. It reads "score rival_score pot" and answers ROLL or HOLD.
// The defaults are poor on purpose. Each marked constant is a parameter.
#include <cstdio>

const int HOLD_AT = 6;        // tune 2..40 The pot at which to stop rolling
const double CATCH_UP = 0.0;  // tune 0..0.5 Extra pot to risk for each point behind

const int GOAL = 100;

int main() {
    int score, rival_score, pot;
    while (std::scanf("%d %d %d", &score, &rival_score, &pot) == 3) {
        double enough = HOLD_AT + CATCH_UP * (rival_score - score);
        std::puts(score + pot >= GOAL || pot >= enough ? "HOLD" : "ROLL");
        std::fflush(stdout);
    }
}
