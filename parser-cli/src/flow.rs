//! The flow that `run` and `score` work on, and the keys that its models may have.

use std::path::PathBuf;

use replyform::{AskErrorKind, ErrorKind};
use replyform_flow::{Flow, Runner};

use crate::commands::model::{field, header};
use crate::exit::{Exit, Failure};

#[derive(clap::Args)]
pub(crate) struct FlowFolder {
    /// The folder with flow.yaml
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Send the key in this environment variable to this model. One with a base_url gets no key otherwise
    #[arg(long, value_name = "MODEL=VARIABLE", value_parser = model_and_variable)]
    api_key_env: Vec<(String, String)>,
    /// Set a field of this model's request bodies to JSON or a word; null removes it
    #[arg(long = "field", value_name = "MODEL=NAME=VALUE")]
    body_fields: Vec<String>,
    /// Send a header to this model
    #[arg(long = "header", value_name = "MODEL=NAME:VALUE")]
    request_headers: Vec<String>,
}

impl FlowFolder {
    pub(crate) fn load(&self) -> Result<Flow, Failure> {
        let flow = Flow::load(&self.folder)?;
        let models = Vec::from_iter(flow.models());
        match self.api_key_env.iter().find(|(model, _)| !models.contains(&model.as_str())) {
            Some((model, _)) => {
                let why = format!(
                    "--api-key-env: `{model}` is not one of the flow's models: {}",
                    models.join(", ")
                );
                Err(Failure::new(Exit::Unusable, "usage", why))
            }
            None => Ok(flow),
        }
    }

    pub(crate) fn connect(&self, flow: &Flow) -> Result<Runner, Failure> {
        let fields = by_model(flow, "--field", &self.body_fields, field)?;
        let headers = by_model(flow, "--header", &self.request_headers, header)?;
        let runner = flow.connect(|name, mut client| {
            for (_, (key, value)) in fields.iter().filter(|(model, _)| *model == name) {
                client = client.field(*key, value.clone());
            }
            for (_, (key, value)) in headers.iter().filter(|(model, _)| *model == name) {
                client = client.header(*key, *value);
            }
            let keys = self.api_key_env.iter().filter(|(model, _)| model == name);
            keys.fold(client, |client, (_, variable)| client.api_key_env(variable))
        });
        runner.map_err(|error| Failure::new(Exit::Unusable, AskErrorKind::Config, error))
    }
}

pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Failure::new(Exit::Unusable, ErrorKind::Input, error))?;
    Ok(runtime.block_on(work))
}

/// The values of a flag that each start with `MODEL=`. No error repeats one, as it can be a key.
fn by_model<'a, T>(
    flow: &Flow,
    flag: &str,
    values: &'a [String],
    read: fn(&'a str) -> Result<T, Failure>,
) -> Result<Vec<(&'a str, T)>, Failure> {
    let models = Vec::from_iter(flow.models());
    let each = |value: &'a String| match value.split_once('=') {
        Some((model, rest)) if models.contains(&model) => Ok((model, read(rest)?)),
        _ => {
            let why = format!(
                "{flag} must start with MODEL=, and the flow's models are: {}",
                models.join(", ")
            );
            Err(Failure::new(Exit::Unusable, "usage", why))
        }
    };
    values.iter().map(each).collect()
}

fn model_and_variable(pair: &str) -> Result<(String, String), &'static str> {
    let (model, variable) = pair.split_once('=').ok_or("write it as MODEL=VARIABLE")?;
    Ok((model.to_owned(), variable.to_owned()))
}
