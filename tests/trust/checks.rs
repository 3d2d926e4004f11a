use replyform::{ErrorKind, Fallible, IssueCode, Parser, Structured, parse};
use serde::{Deserialize, Deserializer, de};

use crate::places;

#[derive(Debug, Deserialize, Structured)]
struct Bill {
    lines: Vec<u32>,
    total: u32,
}

fn bills() -> Parser<Bill> {
    Parser::new()
        .check(|bill: &Bill, findings| {
            let sum: u32 = bill.lines.iter().sum();
            if sum != bill.total {
                findings.error("total", format!("the lines add up to {sum}"));
            }
        })
        .check(|bill, findings| {
            for (index, _) in bill.lines.iter().enumerate().filter(|(_, amount)| **amount == 0) {
                findings.warn(format!("lines[{index}]"), "a free line");
            }
        })
}

#[test]
fn a_hard_check_fails_the_parse_and_feeds_the_next_attempt() {
    let reply = "Here: {lines: [70, 50], Total: 100}";
    let error = bills().parse(reply).unwrap_err();
    assert_eq!((error.kind(), error.issues()[0].code()), (ErrorKind::Invalid, IssueCode::Check));
    assert_eq!(places(&error, reply), [("total".into(), "100")]);
    assert!(error.is_retryable() && error.feedback().contains("total: the lines add up to 120"));

    let mut stream = bills().stream();
    stream.push(reply);
    assert_eq!(stream.finish().unwrap_err(), error);
}

#[test]
fn a_soft_check_is_a_warning_beside_the_value() {
    let reply = r#"{"lines": [70, 0], "total": 70}"#;
    let report = bills().report(reply).unwrap();
    let [warning] = report.warnings() else { panic!("{:?}", report.warnings()) };
    assert_eq!(warning.to_string(), "lines[1]: a free line");
    assert_eq!((warning.span(), report.value().total), (Some(15..16), 70));
}

#[test]
fn a_check_sees_only_values_that_fit() {
    let error = bills().parse(r#"{"lines": [1.5], "total": 9}"#).unwrap_err();
    assert!(error.issues().iter().all(|issue| issue.code() != IssueCode::Check), "{error}");
}

#[test]
fn a_path_that_leads_nowhere_points_at_the_nearest_value() {
    let parser =
        Parser::<Bill>::new().check(|_, findings| findings.error("lines[4]", "one is lost"));
    let reply = r#"{"lines": [1], "total": 1}"#;
    assert_eq!(places(&parser.parse(reply).unwrap_err(), reply), [("lines[4]".into(), "[1]")]);
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(try_from = "u8")]
struct Even(u8);

impl TryFrom<u8> for Even {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        if number.is_multiple_of(2) { Ok(Self(number)) } else { Err(format!("{number} is odd")) }
    }
}

#[derive(Debug, Structured)]
struct Upper(#[expect(dead_code, reason = "only refusals are looked at")] String);

impl<'de> Deserialize<'de> for Upper {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if text == text.to_uppercase() {
            Ok(Self(text))
        } else {
            Err(de::Error::custom("not in capitals"))
        }
    }
}

#[derive(Debug, Deserialize, Structured)]
#[expect(dead_code, reason = "only refusals are looked at")]
struct Seat {
    rows: Vec<Even>,
    code: Upper,
}

const SEATS: &str =
    r#"[{"rows": [2, 3, 4], "code": "A"}, {"rows": [], "code": "b"}, {"rows": [6], "code": "C"}]"#;

#[test]
fn a_types_own_refusal_has_a_path_and_a_span() {
    let error = parse::<Vec<Seat>>(SEATS).unwrap_err();
    assert_eq!(places(&error, SEATS), [("[0].rows[1]".into(), "3")]);
    assert_eq!(
        (error.issues()[0].code(), error.issues()[0].message()),
        (IssueCode::Deserialize, "3 is odd")
    );

    let reply = r#"{"rows": [], "code": "b"}"#;
    assert_eq!(places(&parse::<Seat>(reply).unwrap_err(), reply), [("code".into(), "\"b\"")]);
}

#[test]
fn a_types_own_refusal_fails_only_its_item() {
    let seats: Vec<Fallible<Seat>> = parse(SEATS).unwrap();
    let place = |index: usize| places(seats[index].as_result().unwrap_err(), SEATS);
    assert_eq!(place(0), [("[0].rows[1]".into(), "3")]);
    assert_eq!(place(1), [("[1].code".into(), "\"b\"")]);
    assert_eq!(seats[1].raw(), Some(r#"{"rows": [], "code": "b"}"#));
    assert_eq!(seats[2].as_result().unwrap().rows, [Even(6)]);
}

#[derive(Debug, Deserialize, Structured)]
#[serde(tag = "kind")]
#[expect(dead_code, reason = "only refusals are looked at")]
enum Ticket {
    Seated { row: Even },
    Group { rows: Vec<Fallible<Even>> },
}

/// serde reads a tagged enum from a buffer of its own, which knows no places.
#[test]
fn inside_a_tagged_enum_a_refusal_is_placed_at_the_enum_or_its_fallible_item() {
    let reply = r#"[{"kind": "Seated", "row": 3}]"#;
    let error = parse::<Vec<Ticket>>(reply).unwrap_err();
    assert_eq!(places(&error, reply), [("[0]".into(), &reply[1..reply.len() - 1])]);
    assert_eq!(error.issues()[0].message(), "3 is odd");

    let reply = r#"{"kind": "Group", "rows": [2, 5]}"#;
    let Ticket::Group { rows } = parse(reply).unwrap() else { panic!("not a group") };
    assert_eq!(places(rows[1].as_result().unwrap_err(), reply), [("rows[1]".into(), "5")]);
}

#[test]
fn looking_at_a_report_runs_no_check_again() {
    let runs = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let counted = runs.clone();
    let parser = Parser::<Vec<u8>>::new().check(move |_, findings| {
        counted.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        findings.warn("[1]", "rare");
    });
    let report = parser.report(String::from("Sizes: [38, '41']")).unwrap();
    assert_eq!(report.warnings()[0].span(), Some(12..16));
    assert_eq!((report.span("[0]"), report.json()[1].as_u64()), (Some(8..10), Some(41)));
    assert!(report.repairs().iter().any(|repair| repair.span() == (12..16)));
    assert_eq!(runs.load(std::sync::atomic::Ordering::Relaxed), 1);
}
