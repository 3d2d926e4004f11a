//! Why one request failed, and whether to send it again.

use std::time::{Duration, SystemTime};

use replyform_core::{AskError, AskErrorKind};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

/// Error codes that come with a retryable status, although only paying or a new day helps.
const QUOTA_CODES: &[&str] =
    &["insufficient_quota", "credit_balance_exhausted", "billing_not_active"];
const QUOTA_SUFFIXES: &[&str] = &["_spend_limit_exceeded", "_spend_limit_reached"];

/// Codes of an error inside a successful response that would have been retried as a status.
const PASSING_CODES: &[&str] = &[
    "overloaded_error",
    "api_error",
    "rate_limit_error",
    "rate_limit_exceeded",
    "server_error",
    "server_is_overloaded",
    "UNAVAILABLE",
    "INTERNAL",
];

pub(super) struct Failure {
    pub(super) kind: AskErrorKind,
    pub(super) message: String,
    pub(super) status: Option<u16>,
    pub(super) is_passing: bool,
    /// How long the server asked us to wait.
    pub(super) wait: Option<Duration>,
}

impl Failure {
    pub(super) fn lasting(kind: AskErrorKind, message: String) -> Self {
        Self { kind, message, status: None, is_passing: false, wait: None }
    }

    pub(super) fn passing(kind: AskErrorKind, message: String) -> Self {
        Self { is_passing: true, ..Self::lasting(kind, message) }
    }

    /// An HTTP error. `words` is the provider's account of it, which is in `body`.
    pub(super) fn of_status(
        status: StatusCode,
        headers: &HeaderMap,
        body: &[u8],
        words: &str,
    ) -> Self {
        let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let error = &body["error"];
        let details = || error["details"].as_array().into_iter().flatten();
        let wait = header("retry-after-ms")
            .and_then(|text| Some(seconds(text)? / 1000))
            .or_else(|| header("retry-after").and_then(|it| seconds(it).or_else(|| until(it))))
            .or_else(|| {
                details().find_map(|it| seconds(it["retryDelay"].as_str()?.strip_suffix('s')?))
            });

        let code = status.as_u16();
        let codes = [&error["code"], &error["type"], &error["details"]["error_code"]];
        let is_daily = details()
            .flat_map(|detail| detail["violations"].as_array().into_iter().flatten())
            .any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")));
        let is_quota = is_daily
            || (code == 402 && wait.is_none())
            || codes.iter().filter_map(|code| code.as_str()).any(is_quota_code);
        let is_passing = match header("x-should-retry") {
            _ if is_quota => false,
            Some("true") => true,
            Some("false") => false,
            _ => code == 402 || is_passing_status(code),
        };
        let kind = if is_quota { AskErrorKind::Quota } else { AskErrorKind::Http };
        let message = match words {
            _ if status.is_redirection() => {
                format!("HTTP {code}: redirects are not followed; give the final base URL")
            }
            "" => format!("HTTP {code}"),
            words => format!("HTTP {code}: {words}"),
        };
        Self { kind, message, status: Some(code), is_passing, wait }
    }

    /// An error inside a successful response, as `code: message`, if it is a quota error or may pass.
    pub(super) fn in_body(words: &str) -> Option<Self> {
        let code = words.split(':').next().unwrap_or_default();
        if is_quota_code(code) {
            return Some(Self::lasting(AskErrorKind::Quota, words.to_owned()));
        }
        let may_pass = PASSING_CODES.contains(&code) || code.parse().is_ok_and(is_passing_status);
        may_pass.then(|| Self::passing(AskErrorKind::Provider, words.to_owned()))
    }

    pub(super) fn into_error(self) -> AskError {
        let error = AskError::new(self.kind, self.message);
        match self.status {
            Some(status) => error.with_status(status),
            None => error,
        }
    }
}

fn is_passing_status(status: u16) -> bool {
    matches!(status, 408 | 409 | 429 | 500..=599)
}

fn is_quota_code(code: &str) -> bool {
    QUOTA_CODES.contains(&code) || QUOTA_SUFFIXES.iter().any(|suffix| code.ends_with(suffix))
}

fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn until(date: &str) -> Option<Duration> {
    let date = httpdate::parse_http_date(date).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
