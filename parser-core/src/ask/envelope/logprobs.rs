//! Token log-probabilities in each API's form. They are an extra, so what cannot be read is left out.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Issue, IssueCode, Logprob, Path};

#[derive(Debug, Deserialize)]
pub(super) struct Token {
    #[serde(default)]
    token: String,
    bytes: Option<Vec<u8>>,
    /// Gemini leaves out a zero.
    #[serde(default, alias = "logProbability")]
    logprob: f64,
    top_logprobs: Option<Vec<Token>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Form {
    List(Vec<Token>),
    Chat {
        content: Vec<Token>,
    },
    Together {
        tokens: Vec<String>,
        token_logprobs: Vec<f64>,
    },
    #[serde(rename_all = "camelCase")]
    Gemini {
        chosen_candidates: Vec<Token>,
        #[serde(default)]
        top_candidates: Vec<Top>,
    },
}

#[derive(Deserialize)]
struct Top {
    candidates: Option<Vec<Token>>,
}

pub(super) fn read(raw: Option<&RawValue>) -> Vec<Token> {
    // llama.cpp's `post_sampling_probs` has tokens with `prob` alone, which must not pass for zeros.
    let raw = raw.map(RawValue::get).filter(|raw| !raw.contains("\"top_probs\":"));
    match raw.and_then(|raw| serde_json::from_str(raw).ok()) {
        Some(Form::List(tokens) | Form::Chat { content: tokens }) => tokens,
        Some(Form::Together { tokens, token_logprobs }) => {
            let token =
                |(token, logprob)| Token { token, bytes: None, logprob, top_logprobs: None };
            tokens.into_iter().zip(token_logprobs).map(token).collect()
        }
        Some(Form::Gemini { chosen_candidates: mut tokens, top_candidates }) => {
            tokens
                .iter_mut()
                .zip(top_candidates)
                .for_each(|(it, top)| it.top_logprobs = top.candidates);
            tokens
        }
        None => Vec::new(),
    }
}

#[cfg(feature = "decisions")]
impl Token {
    pub(super) fn new(token: String, probability: f64, rivals: Vec<Self>) -> Self {
        Self { token, bytes: None, logprob: probability.ln(), top_logprobs: Some(rivals) }
    }

    pub(super) fn text(&self) -> &str {
        &self.token
    }
}

impl Token {
    fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or(self.token.as_bytes())
    }
}

/// The tokens that spell `text`, or else a note that they do not. They may also cover reasoning or
/// a fence that the server took off.
pub(super) fn placed(tokens: Vec<Token>, text: &str) -> (Vec<Logprob>, Vec<Issue>) {
    let joined = Vec::from_iter(tokens.iter().flat_map(Token::bytes).copied());
    let Some(offset) = memchr::memmem::rfind(&joined, text.as_bytes()) else {
        let why = "the log-probabilities are not used, since their tokens do not spell the reply";
        let note =
            (!tokens.is_empty()).then(|| Issue::new(IssueCode::Reply, Path::root(), None, why));
        return (Vec::new(), Vec::from_iter(note));
    };
    let within = |at: usize| at.saturating_sub(offset).min(text.len());
    let (mut end, mut carried) = (0, 0.0);
    let place = |token: Token| {
        // vLLM gives no bytes for the start of a character, and all of it for the token that ends it.
        if token.bytes().is_empty() {
            carried += token.logprob;
            return None;
        }
        let (start, logprob) = (end, token.logprob + std::mem::take(&mut carried));
        end += token.bytes().len();
        let span = within(start)..within(end);
        let top = token.top_logprobs.into_iter().flatten().map(|it| (it.token, it.logprob));
        (!span.is_empty()).then(|| Logprob::new(span, logprob, top.collect()))
    };
    (tokens.into_iter().filter_map(place).collect(), Vec::new())
}
