mod policy;

fn main() {
    protocol::play(policy::should_hold);
}
