//! Further readings of a number in a source, which depend on what follows its first digits.

/// Bounds the look ahead, so that a long row of figures takes linear time.
const MOST_GROUPS: usize = 6;
/// What may follow a number, with the power of ten that it stands for.
const SCALES: [(&str, i8); 9] = [
    ("%", -2),
    ("percent", -2),
    ("k", 3),
    ("thousand", 3),
    ("m", 6),
    ("million", 6),
    ("bn", 9),
    ("billion", 9),
    ("trillion", 12),
];

/// The numbers that `text`, in lower case, may start with, each as `DIGITS` or `DIGITS.DIGITS`:
/// `1 250,50`, `1'250` and `1,25,000` are one number, and `1.2 million` is also `1200000`.
pub(super) fn readings(text: &str) -> impl Iterator<Item = String> {
    let (first, mut rest) = digits(text);
    let mut whole = first.to_owned();
    for _ in (0..MOST_GROUPS).take_while(|_| first.len() <= 3) {
        let Some((group, beyond)) = rest.strip_prefix([' ', '\'', '’', ',']).map(digits) else {
            break;
        };
        let is_indian = group.len() == 2 && rest.starts_with(',') && beyond.starts_with(',');
        if group.len() != 3 && !is_indian {
            break;
        }
        whole += group;
        rest = beyond;
    }
    let fraction = rest.strip_prefix(['.', ',']).map(digits).filter(|it| !it.0.is_empty());
    let (fraction, rest) = fraction.unwrap_or(("0", rest));
    let number = format!("{whole}.{fraction}");
    let rest = rest.strip_prefix(' ').unwrap_or(rest);
    let follows =
        |word| rest.strip_prefix(word).is_some_and(|it| !it.starts_with(char::is_alphanumeric));
    let scale = SCALES.iter().find(|(word, _)| follows(word));
    let scaled = scale.and_then(|(_, power)| format!("{number}e{power}").parse::<f64>().ok());
    let grouped = (whole.len() > first.len()).then_some(number);
    grouped.into_iter().chain(scaled.map(|it| it.to_string()))
}

/// The digits that `text` starts with, and the rest.
fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
