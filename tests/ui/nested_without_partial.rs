use replyform::Partial;

#[derive(Partial)]
struct Invoice {
    vendor: String,
    lines: Vec<Line>,
}

struct Line;

fn main() {}
