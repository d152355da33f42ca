//! The protocol of the dice game Pig: "score rival_score pot" in, ROLL or HOLD out.

pub struct Turn {
    pub score: i32,
    pub rival_score: i32,
    pub pot: i32,
}

/// Answers the referee until it closes the input.
pub fn play(should_hold: impl Fn(&Turn) -> bool) {
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let numbers: Vec<i32> = line.split_whitespace().flat_map(str::parse).collect();
        let [score, rival_score, pot] = numbers[..] else { return };
        let turn = Turn { score, rival_score, pot };
        println!("{}", if should_hold(&turn) { "HOLD" } else { "ROLL" });
    }
}
