//! Keys: which one is sent where, and keeping it out of everything else.

use std::fmt;

use replyform_core::{AskError, AskErrorKind};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::address::Address;
use crate::provider::Provider;

const ANTHROPIC_VERSION: &str = "2026-10-21";

/// A shorter value is a placeholder or a flag, and hiding it would garble ordinary words.
const SHORTEST_SECRET: usize = 6;

/// What `Debug` does not show.
#[derive(Clone)]
pub(crate) struct Secret<T = String>(pub(crate) T);

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[hidden]")
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Key {
    /// The provider's usual variables, for the provider's own address only.
    #[default]
    Usual,
    Given(Secret),
    Variable(Secret),
}

/// What the user said about reaching the server.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub(crate) base_url: Option<Secret>,
    pub(crate) key: Key,
    pub(crate) headers: Vec<(String, Secret)>,
    /// The user's own, whose default headers can hold a key.
    pub(crate) client: Option<Secret<reqwest::Client>>,
}

/// The headers of every request, and the secrets in them.
#[derive(Debug, Default)]
pub(super) struct Credentials {
    pub(super) headers: HeaderMap,
    secrets: Vec<Secret>,
}

impl Access {
    pub(crate) fn address(&self, provider: Provider) -> Result<Address, AskError> {
        Address::new(provider, self.base_url.as_ref().map(|url| url.0.as_str()))
    }

    pub(super) fn credentials(&self, address: &Address) -> Result<Credentials, AskError> {
        let mut credentials = Credentials::default();
        credentials.headers.insert("content-type", HeaderValue::from_static("application/json"));
        if address.provider == Provider::Anthropic {
            let version = HeaderValue::from_static(ANTHROPIC_VERSION);
            credentials.headers.insert("anthropic-version", version);
        }
        match (self.key(address)?, address.provider) {
            (Some(key), Provider::Gemini) => credentials.add("x-goog-api-key", &key)?,
            (Some(key), _) => credentials.add("authorization", &format!("Bearer {key}"))?,
            (None, _) => {}
        }
        for (name, value) in &self.headers {
            credentials.add(name, &value.0)?;
        }
        Ok(credentials)
    }

    fn key(&self, address: &Address) -> Result<Option<String>, AskError> {
        let usable = |key: &str| Some(key.trim().to_owned()).filter(|key| !key.is_empty());
        let read = |variable: &str| usable(&std::env::var(variable).ok()?);
        let (key, remedy) = match &self.key {
            Key::Usual if !address.is_providers_own() => return Ok(None),
            Key::Usual => {
                let variables = address.provider.key_variables();
                (
                    variables.iter().find_map(|it| read(it)),
                    format!("set {}", variables.join(" or ")),
                )
            }
            Key::Given(key) => (usable(&key.0), "the key given is empty".to_owned()),
            // A key that was passed as a variable's name by mistake must not be repeated.
            Key::Variable(Secret(name)) if name.bytes().all(is_in_variable_name) => {
                (read(name), format!("set {name}"))
            }
            Key::Variable(Secret(name)) => (read(name), "the variable named is not set".to_owned()),
        };
        key.map(Some).ok_or_else(|| config(format!("no API key for {address}: {remedy}")))
    }
}

fn is_in_variable_name(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_'
}

fn config(message: String) -> AskError {
    AskError::new(AskErrorKind::Config, message)
}

impl Credentials {
    fn add(&mut self, name: &str, text: &str) -> Result<(), AskError> {
        let name = HeaderName::try_from(name)
            .map_err(|_| config("a header's name has a character that HTTP forbids".to_owned()))?;
        let mut value = HeaderValue::try_from(text)
            .map_err(|_| config(format!("the {name} header has a character that HTTP forbids")))?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        // The last word, since a server repeats a token without its scheme.
        let secret = text.split_whitespace().last().filter(|it| it.len() >= SHORTEST_SECRET);
        self.secrets.extend(secret.map(|secret| Secret(secret.to_owned())));
        Ok(())
    }

    /// Servers repeat a key that they reject, so all their words pass through here.
    pub(super) fn hide_in(&self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let after = |Secret(secret): &Secret| secret.chars().try_fold(rest, after_spelling);
            match self.secrets.iter().find_map(after) {
                Some(after) => (shown, rest) = (shown + "[hidden]", after),
                None => {
                    shown.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        shown
    }

    pub(super) fn hide_in_json(&self, json: &Value) -> Value {
        match json {
            Value::String(text) => self.hide_in(text).into(),
            Value::Array(items) => items.iter().map(|item| self.hide_in_json(item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, it)| (self.hide_in(key), self.hide_in_json(it))).collect()
            }
            other => other.clone(),
        }
    }
}

/// What follows `c` at the start of `text`, where JSON or a URL may have escaped it.
fn after_spelling(text: &str, c: char) -> Option<&str> {
    let after_code = |mark: &str, digits: usize| {
        let (code, rest) = text.strip_prefix(mark)?.split_at_checked(digits)?;
        (u32::from_str_radix(code, 16) == Ok(c.into())).then_some(rest)
    };
    let after_backslash = || text.strip_prefix('\\')?.strip_prefix(c);
    after_code("%", 2)
        .or_else(|| after_code("\\u", 4))
        .or_else(after_backslash)
        .or_else(|| text.strip_prefix(c))
}
