use protocol::Turn;

const GOAL: i32 = 100;
const HOLD_AT: f32 = 6.0; // tune 2..40 The pot at which to stop rolling
const CATCH_UP: f32 = 0.0; // tune 0..0.5 Extra pot to risk for each point behind
const LAST_CHANCE: i32 = 0; // tune 0..40 Never hold once the rival is this near the goal
const ALL_IN_AT: i32 = GOAL - LAST_CHANCE;

pub fn should_hold(turn: &Turn) -> bool {
    let behind = (turn.rival_score - turn.score) as f32;
    let is_enough = turn.pot as f32 >= HOLD_AT + CATCH_UP * behind;
    turn.score + turn.pot >= GOAL || (is_enough && turn.rival_score < ALL_IN_AT)
}
