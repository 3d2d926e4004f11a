use std::fmt::Debug;

use replyform::{ErrorKind, Parser, Structured};
use serde::Serialize;

/// Each value, serialized, passes jsonschema and parses back equal, with nothing to repair.
#[track_caller]
pub(crate) fn round_trip<T: Structured + Serialize + PartialEq + Debug>(
    values: impl IntoIterator<Item = T>,
) {
    let parser = Parser::<T>::try_new().unwrap();
    let oracle =
        jsonschema::options().should_validate_formats(true).build(parser.schema()).unwrap();
    for value in values {
        let text = serde_json::to_string(&value).unwrap();
        let json = serde_json::from_str(&text).unwrap();
        assert!(oracle.is_valid(&json), "{text} fails {}", parser.schema());
        let report = parser.report(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(report.value(), &value, "{text}");
        assert!(report.repairs().is_empty(), "{text}: {:?}", report.repairs());
        let strict = parser.clone().strict(true).parse(&text);
        assert_eq!(strict.unwrap_or_else(|error| panic!("{text}: {error}")), value);
    }
}

#[track_caller]
pub(crate) fn read<T: Structured>(reply: &str) -> T {
    replyform::parse(reply).unwrap_or_else(|error| panic!("{reply}: {error}"))
}

/// The paths at which `reply` is invalid.
#[track_caller]
pub(crate) fn faults<T: Structured + Debug>(reply: &str) -> Vec<String> {
    let error = replyform::parse::<T>(reply).expect_err(reply);
    assert_eq!(error.kind(), ErrorKind::Invalid, "{reply}: {error}");
    error.issues().iter().map(|issue| issue.path().to_string()).collect()
}

/// Defines types that can be described, read, written and compared.
macro_rules! types {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize, replyform::Structured)]
        $item
    )*};
}
pub(crate) use types;
