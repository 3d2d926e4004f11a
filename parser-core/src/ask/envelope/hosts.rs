//! One row of facts for each provider. `.ci/sdk-types` checks them against the providers' SDKs.

use crate::{Dialect, Envelope, Mode, Provider};

pub(super) struct Host {
    pub provider: Provider,
    pub name: &'static str,
    pub envelope: Envelope,
    pub base_url: Option<&'static str>,
    pub key_variables: &'static [&'static str],
    pub dialect: Dialect,
    /// The strongest mode that all of its models take.
    pub mode: Mode,
    /// The keys that lead to the cap on output tokens.
    pub cap: &'static [&'static str],
    /// The keys that lead to the level of reasoning effort.
    pub effort: &'static [&'static str],
    /// The fields, as JSON, that turn reasoning off, where that is not the level `none`.
    pub no_effort: Option<&'static str>,
    /// The fields, as JSON, that ask for each token's log-probability and its ten best rivals.
    pub logprobs: &'static str,
    /// The fields, as JSON, that ask for a stream with its counts of tokens.
    pub stream: &'static str,
    /// The fields, as JSON, that every request has.
    pub always: &'static str,
    /// The fields, as JSON, that go with a schema or with tools.
    pub with_format: &'static str,
    pub pdf: Pdf,
    /// Whether it caches only up to a `cache_control` mark, and not by itself.
    pub marks_cache: bool,
    /// Whether it refuses a turn with calls that has no `reasoning_content`.
    pub needs_reasoning: bool,
    /// Whether its tools have no `strict`, cannot be forced by name, and have numbered calls.
    pub has_plain_tools: bool,
    /// The path at which a decision model is asked. Only its name, address and key apply then.
    pub decides_at: Option<&'static str>,
}

/// How a PDF travels to a server that copies Chat Completions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pdf {
    File,
    DocumentUrl,
    Refused,
}

const NOTHING: &str = "{}";
const STREAM: &str = r#"{"stream": true}"#;
const THINKING_DISABLED: Option<&str> = Some(r#"{"thinking": {"type": "disabled"}}"#);

const OPENAI: Host = Host {
    provider: Provider::OpenAiChat,
    name: "openai-chat",
    envelope: Envelope::OpenAiChat,
    base_url: Some("https://api.openai.com/v1"),
    key_variables: &["OPENAI_API_KEY"],
    dialect: Dialect::OpenAi,
    mode: Mode::Native,
    cap: &["max_completion_tokens"],
    effort: &["reasoning_effort"],
    no_effort: None,
    logprobs: r#"{"logprobs": true, "top_logprobs": 10}"#,
    stream: r#"{"stream": true, "stream_options": {"include_usage": true}}"#,
    always: NOTHING,
    with_format: NOTHING,
    pdf: Pdf::File,
    marks_cache: false,
    needs_reasoning: false,
    has_plain_tools: false,
    decides_at: None,
};

/// Most copies know only the cap's older name, which OpenAI's reasoning models reject.
const COPY: Host = Host { cap: &["max_tokens"], ..OPENAI };
const LOCAL: Host = Host { key_variables: &[], pdf: Pdf::Refused, ..COPY };

/// In the order of [`Provider`]'s variants.
pub(super) const ALL: &[Host] = &[
    OPENAI,
    Host {
        provider: Provider::OpenAiResponses,
        name: "openai-responses",
        envelope: Envelope::OpenAiResponses,
        cap: &["max_output_tokens"],
        effort: &["reasoning", "effort"],
        logprobs: r#"{"include": ["message.output_text.logprobs"], "top_logprobs": 10}"#,
        stream: STREAM,
        always: r#"{"store": false}"#,
        ..OPENAI
    },
    Host {
        provider: Provider::Anthropic,
        name: "anthropic",
        envelope: Envelope::Anthropic,
        base_url: Some("https://api.anthropic.com/v1"),
        key_variables: &["ANTHROPIC_API_KEY"],
        dialect: Dialect::Anthropic,
        effort: &["output_config", "effort"],
        no_effort: THINKING_DISABLED,
        logprobs: NOTHING,
        stream: STREAM,
        // It requires a cap, and thinking counts toward it.
        always: r#"{"max_tokens": 21000}"#,
        marks_cache: true,
        ..COPY
    },
    Host {
        provider: Provider::Gemini,
        name: "gemini",
        envelope: Envelope::Gemini,
        base_url: Some("https://generativelanguage.googleapis.com/v1beta"),
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        dialect: Dialect::Gemini,
        cap: &["generationConfig", "maxOutputTokens"],
        effort: &["generationConfig", "thinkingConfig", "thinkingLevel"],
        no_effort: Some(r#"{"generationConfig": {"thinkingConfig": {"thinkingBudget": 0}}}"#),
        logprobs: r#"{"generationConfig": {"responseLogprobs": true, "logprobs": 10}}"#,
        // The address asks for the stream.
        stream: NOTHING,
        always: r#"{"generationConfig": {}}"#,
        ..OPENAI
    },
    Host {
        provider: Provider::Azure,
        name: "azure",
        base_url: None,
        key_variables: &["AZURE_OPENAI_API_KEY"],
        ..OPENAI
    },
    Host {
        provider: Provider::OpenRouter,
        name: "openrouter",
        base_url: Some("https://openrouter.ai/api/v1"),
        key_variables: &["OPENROUTER_API_KEY"],
        effort: &["reasoning", "effort"],
        // Otherwise it may route to a server that ignores the schema.
        with_format: r#"{"provider": {"require_parameters": true}}"#,
        marks_cache: true,
        ..COPY
    },
    Host {
        provider: Provider::Groq,
        name: "groq",
        base_url: Some("https://api.groq.com/openai/v1"),
        key_variables: &["GROQ_API_KEY"],
        mode: Mode::Json,
        stream: STREAM,
        ..OPENAI
    },
    Host {
        provider: Provider::DeepSeek,
        name: "deepseek",
        base_url: Some("https://api.deepseek.com"),
        key_variables: &["DEEPSEEK_API_KEY"],
        mode: Mode::Json,
        no_effort: THINKING_DISABLED,
        needs_reasoning: true,
        ..COPY
    },
    Host {
        provider: Provider::Mistral,
        name: "mistral",
        base_url: Some("https://api.mistral.ai/v1"),
        key_variables: &["MISTRAL_API_KEY"],
        stream: STREAM,
        pdf: Pdf::DocumentUrl,
        ..COPY
    },
    Host {
        provider: Provider::Together,
        name: "together",
        base_url: Some("https://api.together.ai/v1"),
        key_variables: &["TOGETHER_API_KEY"],
        no_effort: Some(r#"{"reasoning": {"enabled": false}}"#),
        logprobs: r#"{"logprobs": 10}"#,
        has_plain_tools: true,
        stream: STREAM,
        ..COPY
    },
    Host {
        provider: Provider::Zai,
        name: "zai",
        base_url: Some("https://api.z.ai/api/paas/v4"),
        key_variables: &["ZAI_API_KEY"],
        mode: Mode::Json,
        no_effort: THINKING_DISABLED,
        stream: STREAM,
        ..COPY
    },
    Host {
        provider: Provider::Ollama,
        name: "ollama",
        base_url: Some("http://127.0.0.1:11434/v1"),
        dialect: Dialect::LlamaCpp,
        ..LOCAL
    },
    Host {
        provider: Provider::Vllm,
        name: "vllm",
        base_url: Some("http://127.0.0.1:8000/v1"),
        ..LOCAL
    },
    Host {
        provider: Provider::LlamaCpp,
        name: "llamacpp",
        base_url: Some("http://127.0.0.1:8080/v1"),
        dialect: Dialect::LlamaCpp,
        // The model's chat template decides how it reasons.
        effort: &["chat_template_kwargs", "reasoning_effort"],
        no_effort: Some(r#"{"chat_template_kwargs": {"enable_thinking": false}}"#),
        ..LOCAL
    },
    #[cfg(feature = "decisions")]
    Host {
        provider: Provider::SystemOne,
        name: "systemone",
        base_url: Some("https://api.typesafe.ai/v1"),
        key_variables: &["TYPESAFE_API_KEY"],
        decides_at: Some("systemone"),
        ..OPENAI
    },
    #[cfg(feature = "decisions")]
    Host {
        provider: Provider::OpenAiDecisions,
        name: "openai-decisions",
        decides_at: Some("decisions"),
        ..OPENAI
    },
];

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value};

    #[test]
    fn each_row_is_in_its_place_and_holds_json_objects() {
        for (at, host) in super::ALL.iter().enumerate() {
            assert_eq!(host.provider as usize, at, "{}", host.name);
            let patches = [host.logprobs, host.stream, host.always, host.with_format];
            for patch in patches.into_iter().chain(host.no_effort) {
                assert!(serde_json::from_str::<Map<String, Value>>(patch).is_ok(), "{patch}");
            }
        }
    }
}
