//! The scanner, through a schema that takes any value, with serde_json as the oracle.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use replyform::{ErrorKind, Issue, IssueCode, Parser, RepairKind};
use replyform_fuzz::{may_have_path, parse_and_stream};
use serde_json::{Value, json};

static ANY: LazyLock<Parser<Value>> = LazyLock::new(|| Parser::from_schema(&json!({})).unwrap());

fuzz_target!(|reply: &str| {
    let lenient = parse_and_stream(&ANY, reply);
    // serde_json stops one level short of the default limit.
    let strict = parse_and_stream(&ANY.clone().strict(true).max_depth(127), reply);
    let Ok(oracle) = serde_json::from_str::<Value>(reply) else {
        assert!(strict.is_err());
        return;
    };
    if let Err(error) = &strict {
        // serde_json keeps the last of two values for one key, and rounds an integer past 64 bits.
        let is_rounded = |issue: &Issue| {
            let written = &reply[issue.span().unwrap()];
            issue.code() == IssueCode::Range
                && written.parse::<i64>().is_err()
                && !written.contains(['.', 'e', 'E'])
        };
        assert!(error.kind() == ErrorKind::Ambiguous || error.issues().iter().all(is_rounded));
        return;
    }
    let has = |kind| {
        ANY.report(reply).is_ok_and(|report| report.repairs().iter().any(|one| one.kind() == kind))
    };
    // `1` and `1.0` under one key are one value, of which serde_json keeps the later spelling.
    if has(RepairKind::RepeatedKey) {
        return;
    }
    assert_eq!(strict.as_ref(), Ok(&oracle));
    // A path such as "C:\temp" is refused, since it would gain a tab.
    let is_path = may_have_path(reply)
        && lenient.as_ref().is_err_and(|error| error.kind() == ErrorKind::Ambiguous);
    assert!(lenient == Ok(oracle) || has(RepairKind::Latex) || is_path, "{lenient:?}");
});
