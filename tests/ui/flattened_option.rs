use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Point {
    x: i32,
    y: i32,
}

#[derive(Deserialize, Structured)]
struct Place {
    #[serde(flatten)]
    point: Option<Point>,
}

fn main() {
    replyform::schemars::schema_for!(Point);
    replyform::schemars::schema_for!(Place);
}
