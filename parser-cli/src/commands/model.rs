//! The flags that choose a model, and the client that they describe.

use std::time::Duration;

use replyform::client::{Client, ClientBuilder, Mode, Provider};
use replyform::{AskError, Dialect};
use serde::Deserialize;
use serde::de::value::{self, StrDeserializer};

use crate::exit::{Exit, Failure};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Model")]
pub(super) struct Model {
    /// The provider is openai-chat, openai-responses, anthropic or gemini
    #[arg(long, value_name = "PROVIDER/NAME", value_parser = provider_and_name)]
    pub(super) model: (Provider, String),
    /// Another server that speaks the provider's API. It gets no key without --api-key-env
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Send the key in this environment variable, to --base-url too
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// How the schema reaches the model: native, tool, prompt or json
    #[arg(long, default_value = "native", value_parser = mode)]
    mode: Mode,
    /// The most tokens that the model may write in one turn
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// The sampling temperature
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// The longest silence of the server [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The time for all turns, retries and waits [default: 900]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Duration>,
    /// How often one request is sent again after a passing failure [default: 2]
    #[arg(long, value_name = "N")]
    max_retries: Option<usize>,
    /// The most requests a minute, retries included; they start evenly spaced
    #[arg(long, value_name = "N")]
    requests_per_minute: Option<u32>,
    /// Ask for token log-probabilities, which inform --doubt
    #[arg(long, requires = "doubt")]
    logprobs: bool,
    /// Read a reply that has no finish reason, though a cut may then go unseen
    #[arg(long)]
    allow_missing_finish: bool,
}

impl Model {
    pub(super) fn builder(&self, dialect: Option<Dialect>) -> Result<ClientBuilder, Failure> {
        if self.mode == Mode::Prompt && dialect.is_some() {
            let why = "--dialect cannot be used with --mode prompt, which sends no schema";
            return Err(Failure::new(Exit::Unusable, "usage", why));
        }
        let (provider, name) = &self.model;
        let mut builder = Client::builder(*provider, name).mode(self.mode).logprobs(self.logprobs);
        builder = set(builder, self.base_url.as_ref(), |it, url| it.base_url(url));
        builder = set(builder, self.api_key_env.as_ref(), |it, name| it.api_key_env(name));
        builder = set(builder, dialect, |it, dialect| it.dialect(dialect));
        builder = set(builder, self.max_tokens, |it, tokens| it.max_tokens(tokens));
        builder = set(builder, self.temperature, |it, degree| it.temperature(degree));
        builder = set(builder, self.timeout, |it, time| it.timeout(time));
        builder = set(builder, self.deadline, |it, time| it.deadline(time));
        builder = set(builder, self.max_retries, |it, retries| it.max_retries(retries));
        builder = set(builder, self.requests_per_minute, |it, most| it.requests_per_minute(most));
        Ok(builder.allow_missing_finish(self.allow_missing_finish))
    }
}

/// Leaves the library's default where a flag is absent.
fn set<B, T>(builder: B, flag: Option<T>, setter: impl FnMut(B, T) -> B) -> B {
    flag.into_iter().fold(builder, setter)
}

fn provider_and_name(model: &str) -> Result<(Provider, String), String> {
    let (provider, name) = model.split_once('/').ok_or("write it as PROVIDER/NAME")?;
    Ok((provider.parse().map_err(|error: AskError| error.message().to_owned())?, name.to_owned()))
}

fn mode(name: &str) -> Result<Mode, value::Error> {
    Mode::deserialize(StrDeserializer::new(name))
}

fn seconds(number: &str) -> Result<Duration, &'static str> {
    let time = number.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}
