#include "policy.h"

bool should_hold(const Turn& turn) {
    if (turn.score + turn.pot >= GOAL) return true;
    if (GOAL - turn.rival_score <= /* tune LAST_CHANCE 0..40 */ 0) return false;
    double enough = HOLD_AT[turn.score * STAGES / GOAL];
    enough += 0.0 * (turn.rival_score - turn.score);  // tune CATCH_UP 0..0.5
    return turn.pot >= enough;
}
