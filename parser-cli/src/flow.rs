//! The flow that `run` and `score` work on, and the keys that its models may have.

use std::path::PathBuf;

use replyform::{AskErrorKind, ErrorKind};
use replyform_flow::{Flow, Runner};

use crate::exit::{Exit, Failure};

#[derive(clap::Args)]
pub(crate) struct FlowFolder {
    /// The folder with flow.yaml
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Send the key in this environment variable to this model. One with a base_url gets no key otherwise
    #[arg(long, value_name = "MODEL=VARIABLE", value_parser = model_and_variable)]
    api_key_env: Vec<(String, String)>,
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
        let runner = flow.connect(|name, client| {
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

fn model_and_variable(pair: &str) -> Result<(String, String), &'static str> {
    let (model, variable) = pair.split_once('=').ok_or("write it as MODEL=VARIABLE")?;
    Ok((model.to_owned(), variable.to_owned()))
}
