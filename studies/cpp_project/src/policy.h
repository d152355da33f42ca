#pragma once

constexpr int GOAL = 100;
constexpr int STAGES = 4;

// The pot at which to stop rolling, for each quarter of the way to the goal.
constexpr int HOLD_AT[STAGES] = {6, 6, 6, 6};  // tune 2..40

struct Turn {
    int score, rival_score, pot;
};

bool should_hold(const Turn& turn);
