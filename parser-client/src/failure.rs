//! What a provider's error means, whether it came with a status or inside a success.

use std::time::{Duration, SystemTime};

use replyform_core::{AskError, AskErrorKind, Reply};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

/// Error codes that come with a retryable status, although only paying or a new day helps.
const QUOTA_CODES: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "billing_error",
    "billing_hard_limit_reached",
    "exceeded_current_quota_error",
];
const QUOTA_SUFFIXES: &[&str] = &[
    "_spend_limit_exceeded",
    "_spend_limit_reached",
    "usage_limit_exceeded",
    "usage_limit_reached",
];
/// Anthropic's 400 for these has the code of any bad request.
const QUOTA_PHRASES: &[&str] = &["credit balance is too low", "you have reached your specified"];
/// Where servers put the id that their support asks for.
const REQUEST_IDS: [&str; 3] = ["x-request-id", "request-id", "apim-request-id"];

/// The names of the statuses that are retried, and the finish reasons that mean the same. Providers
/// spell them in every case, so these are without case or `_`.
const PASSING_CODES: &[&str] = &[
    "overloaded",
    "overloadederror",
    "toomanyrequests",
    "serviceunavailableerror",
    "apierror",
    "ratelimiterror",
    "ratelimitexceeded",
    "resourceexhausted",
    "servererror",
    "serverisoverloaded",
    "serviceunavailable",
    "unavailable",
    "unavailableerror",
    "internal",
    "internalservererror",
    "timeouterror",
    "deadlineexceeded",
    "insufficientsystemresource",
];

/// What an error object says of itself.
struct Account {
    /// The status that it names.
    number: Option<u16>,
    has_passing_code: bool,
    is_quota: bool,
    wait: Option<Duration>,
}

impl Account {
    fn of(error: &Value) -> Self {
        let places = ["/code", "/type", "/status", "/details/error_code", "/finish_reason"];
        let codes = || places.iter().filter_map(|place| error.pointer(place));
        let names = || codes().filter_map(Value::as_str);
        let number = |code: &Value| code.as_u64().or_else(|| code.as_str()?.parse().ok());
        let is_passing =
            |name: &str| PASSING_CODES.contains(&&*name.replace('_', "").to_lowercase());
        let details = || error["details"].as_array().into_iter().flatten();
        let is_daily = details()
            .flat_map(|detail| detail["violations"].as_array().into_iter().flatten())
            .any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")));
        let message = error["message"].as_str().unwrap_or_default().to_lowercase();
        let is_spent = error["type"] == "invalid_request_error"
            && QUOTA_PHRASES.iter().any(|phrase| message.contains(phrase));
        Self {
            number: codes().find_map(number).and_then(|number| number.try_into().ok()),
            has_passing_code: names().any(is_passing) || error.get("choices") == Some(&Value::Null),
            is_quota: is_daily || is_spent || names().any(is_quota_code),
            wait: details().find_map(|it| seconds(it["retryDelay"].as_str()?.strip_suffix('s')?)),
        }
    }

    /// The error of kind `otherwise`, unless it is for a quota. `should_retry` overrides the codes.
    fn into_error(
        self,
        otherwise: AskErrorKind,
        message: &str,
        should_retry: Option<bool>,
    ) -> AskError {
        let is_quota = self.is_quota || (self.number == Some(402) && self.wait.is_none());
        let may_pass =
            self.has_passing_code || matches!(self.number, Some(402 | 408 | 409 | 429 | 500..=599));
        let error = AskError::new(if is_quota { AskErrorKind::Quota } else { otherwise }, message);
        let error = error.with_transient(!is_quota && should_retry.unwrap_or(may_pass));
        self.wait.into_iter().fold(error, AskError::with_retry_after)
    }
}

/// An HTTP error, whose body holds the object `error`. `words` is the provider's account of it.
pub(crate) fn of_status(
    status: StatusCode,
    headers: &HeaderMap,
    error: &Value,
    words: &str,
) -> AskError {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let wait = header("retry-after-ms")
        .and_then(|text| Some(seconds(text)? / 1000))
        .or_else(|| header("retry-after").and_then(|it| seconds(it).or_else(|| until(it))));
    let code = status.as_u16();
    let message = match words {
        _ if status.is_redirection() => {
            format!("HTTP {code}: redirects are not followed; give the final base URL")
        }
        "" => format!("HTTP {code}"),
        words => format!("HTTP {code}: {words}"),
    };
    let id = REQUEST_IDS.into_iter().find_map(header).filter(|id| !id.is_empty());
    let message = message + &id.map(|id| format!(" (request {id})")).unwrap_or_default();
    let stated = Account::of(error);
    // The real status outweighs what the body says of it.
    let account = Account {
        number: Some(code),
        has_passing_code: false,
        wait: wait.or(stated.wait),
        ..stated
    };
    let should_retry = header("x-should-retry").and_then(|it| it.parse().ok());
    account.into_error(AskErrorKind::Http, &message, should_retry).with_status(code)
}

/// The error inside a successful response, if it is for a quota or may pass.
pub(crate) fn in_reply(reply: &Reply<'_>) -> Option<AskError> {
    let (account, words) = (Account::of(reply.provider_failure()?), reply.finish_detail());
    let error =
        account.into_error(AskErrorKind::Provider, words.unwrap_or("the provider failed"), None);
    (error.is_transient() || error.kind() == AskErrorKind::Quota).then_some(error)
}

fn is_quota_code(code: &str) -> bool {
    // Z.ai's numbers for an empty balance and for the limits of a plan.
    matches!(code.parse::<u16>(), Ok(1113 | 1308..=1311 | 1313..=1321))
        || QUOTA_CODES.contains(&code)
        || QUOTA_SUFFIXES.iter().any(|suffix| code.ends_with(suffix))
}

fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn until(date: &str) -> Option<Duration> {
    let date = httpdate::parse_http_date(date).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
