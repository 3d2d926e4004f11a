//! The attributes of other crates that schemars reads mean the same under `Structured`.

use replyform::schemars::JsonSchema;
use replyform::{ErrorKind, Structured, schema};
use serde::Deserialize;
use serde_json::Value;

use crate::support::{faults, read, types};

const CODE: &str = "^[A-Z]+$";

macro_rules! sign_up {
    ($derive:ident) => {{
        #[derive(Debug, Deserialize, $derive)]
        #[schemars(crate = "replyform::schemars")]
        #[allow(dead_code)]
        struct SignUp {
            #[garde(range(min = 18, max = 130))]
            age: u8,
            #[validate(length(min = 2), custom(function = "is_a_name"))]
            name: String,
            #[garde(email)]
            email: Option<String>,
            #[garde(length(max = 2), inner(pattern(self::CODE)))]
            codes: Vec<String>,
            #[validate(required, range(max = 5))]
            stars: Option<u8>,
            #[deprecated]
            #[garde(skip)]
            fax: Option<String>,
        }
        let reply = r#"{"age": 3, "name": "A", "email": "a", "codes": ["x"]}"#;
        assert_eq!(faults::<SignUp>(reply), ["age", "name", "email", "codes[0]", "stars"]);
        let sound = r#"{"age": 18, "name": "Al", "codes": ["X"], "stars": 5}"#;
        assert_eq!(read::<SignUp>(sound).age, 18);
        without_markers(schema::<SignUp>())
    }};
}

fn without_markers(mut schema: Value) -> Value {
    if let Value::Object(members) = &mut schema {
        members.shift_remove("x-replyform");
        members.values_mut().for_each(|inner| *inner = without_markers(inner.take()));
    }
    schema
}

#[test]
#[allow(deprecated)]
fn swapping_the_derive_keeps_every_bound() {
    let ours = sign_up!(Structured);
    assert_eq!(ours, sign_up!(JsonSchema));
    assert_eq!(ours["properties"]["fax"]["deprecated"], true);
}

#[test]
fn the_tighter_of_their_bound_and_ours_holds() {
    types! {
        struct Party {
            #[garde(range(min = 2, max = 20))]
            #[structured(range(min = 1, max = 8))]
            seats: u8,
        }
    }
    assert_eq!(faults::<Party>(r#"{"seats": 1}"#), ["seats"]);
    assert_eq!(faults::<Party>(r#"{"seats": 9}"#), ["seats"]);
}

#[test]
fn a_rule_that_reads_a_context_or_another_field_is_left_to_garde() {
    types! {
        #[garde(context(Limits as limits))]
        struct Stay {
            #[garde(range(min = limits.nights))]
            nights: u8,
            #[garde(length(min = 1), inner(range(max = self.nights)))]
            breakfasts: Vec<u8>,
        }
        struct Name(#[garde(length(max = ctx.longest))] String);
    }
    assert_eq!(faults::<Stay>(r#"{"nights": 0, "breakfasts": []}"#), ["breakfasts"]);
    assert_eq!(read::<Name>(r#""Ada""#).0, "Ada");
}

#[test]
fn a_rule_that_serde_does_not_know_never_picks_the_wrong_untagged_variant() {
    types! {
        #[serde(untagged)]
        enum Contact {
            Email { #[garde(email)] to: String },
            Emails { #[garde(inner(email))] to: Vec<String> },
            Handle { to: String },
            Handles { to: Vec<String> },
        }
    }
    for reply in [r#"{"to": "ada"}"#, r#"{"to": ["ada"]}"#] {
        assert_eq!(replyform::parse::<Contact>(reply).unwrap_err().kind(), ErrorKind::Ambiguous);
    }
}

#[test]
#[allow(deprecated)]
fn a_deprecated_label_keeps_its_place() {
    #[derive(Deserialize, Structured)]
    enum Plan {
        #[deprecated]
        Basic,
        Plus,
    }
    let labels = &schema::<Plan>()["oneOf"];
    assert_eq!([&labels[0]["const"], &labels[1]["const"]], ["Basic", "Plus"]);
    assert_eq!(labels[0]["deprecated"], true);
}
