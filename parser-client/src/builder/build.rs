//! From a builder's settings to a client.

use std::sync::Arc;

use replyform_core::{AskError, AskErrorKind, Dialect, ModelSettings, Provider};
use sha2::{Digest, Sha256};

use super::{ClientBuilder, File, Source};
use crate::client::Settings;
use crate::http::{Address, Discreet, Http};
use crate::recording::{Miss, Recording};
use crate::sender::{Patience, Sender};
use crate::throttle::Throttle;
use crate::{Backend, Client};

impl ClientBuilder {
    /// Makes the client. Nothing is sent yet.
    ///
    /// # Errors
    /// [`AskErrorKind::Config`] if a key is needed and not found, or a setting or a recording
    /// cannot be used.
    pub fn build(self) -> Result<Client, AskError> {
        self.model.check()?;
        let is_sent =
            matches!(self.source, Source::Http) && !matches!(self.file, Some(File::Replay(_)));
        let address = self.access.address(self.model.provider, is_sent)?;
        if is_sent && self.model.temperature.is_some() && self.access.bars_temperature(&address) {
            let message = "anthropic's API takes no temperature; leave it out";
            return Err(AskError::new(AskErrorKind::Config, message));
        }
        let settings = self.settings(&address);
        let Self { access, limits, deadline, max_retries, .. } = self;
        let throttle = Throttle::new(self.max_concurrent_requests, self.requests_per_minute)?;
        let patience = |peer: String| Some(Patience { peer, deadline, max_retries });
        let (patience, backend): (_, Arc<dyn Backend>) = match (&self.file, self.source) {
            (Some(File::Replay(path)), _) => (None, Arc::new(Miss(path.clone()))),
            (_, Source::Script(script)) => (None, Arc::new(script)),
            (_, Source::Backend(backend)) => {
                (patience("the backend".to_owned()), Arc::new(Discreet(backend)))
            }
            (_, Source::Http) => {
                (patience(address.to_string()), Arc::new(Http::new(address, &access, limits)?))
            }
        };
        let recording = self.file.map(|file| match file {
            File::Record(path) => Recording::for_recording(&path),
            File::Replay(path) => Recording::for_replay(&path),
        });
        let sender = Sender { backend, patience, throttle, recording: recording.transpose()? };
        Ok(Client::assemble(settings, sender, self.fallbacks))
    }

    fn settings(&self, address: &Address) -> Settings {
        let mut settings = Settings::new(self.model_at(address));
        // A digest, since stored messages hold it and an address can be private.
        let digest = Sha256::digest(format!("{address} {}", self.model.model));
        settings.model.signer = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        settings.name = format!("{}/{}", self.model.provider, self.model.model);
        settings.peer =
            matches!(self.source, Source::Http).then(|| address.host_and_port()).flatten();
        settings.server = address.without_query();
        for fallback in &self.fallbacks {
            let Settings { server, model, falls_back_on_doubt, .. } = fallback.settings();
            let rule = (self.falls_back_on_doubt, falls_back_on_doubt);
            settings.server += &format!(" {server} {model:?} {rule:?}");
        }
        Settings {
            allow_missing_finish: self.allow_missing_finish,
            trace_text: self.trace_text,
            falls_back_on_doubt: self.falls_back_on_doubt,
            ..settings
        }
    }

    /// `openai-chat` stands for any server that copies it, so the address or the dialect may tell
    /// more. That changes the form of requests, and never which key is sent.
    fn model_at(&self, address: &Address) -> ModelSettings {
        let mut model = self.model.clone();
        if model.provider != Provider::OpenAiChat {
            return model;
        }
        if self.is_dialect_given && model.dialect == Dialect::LlamaCpp {
            model.provider = Provider::LlamaCpp;
        } else if !address.is_loopback() {
            let is_copy = |it: &Provider| it.envelope() == model.provider.envelope();
            let named = Provider::all().filter(is_copy).find(|it| address.is_at(it.base_url()));
            model.provider = named.unwrap_or(model.provider);
        } else if !self.is_dialect_given {
            model.dialect = Dialect::LlamaCpp;
        }
        model
    }
}
