//! What an OpenTelemetry exporter gets, under the names that the conventions' own crate gives.
#![expect(deprecated, reason = "the crate marks `gen_ai.*` as moved to another repository")]

use std::collections::BTreeMap;

use opentelemetry::Value;
use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry_sdk::metrics::data::{AggregatedMetrics, MetricData};
use opentelemetry_sdk::metrics::{InMemoryMetricExporter, SdkMeterProvider};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use opentelemetry_semantic_conventions::attribute as named;
use replyform::Parser;
use replyform::client::{Backend, BackendFuture, Client, Mode, Provider, Request, Sink};
use serde_json::json;
use tracing_opentelemetry::MetricsLayer;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;

use crate::model;

/// The spans of `work` in the order that they end, and the total of each counter.
async fn exported(work: impl Future<Output = ()>) -> (Vec<SpanData>, BTreeMap<String, u64>) {
    let (spans, metrics) = (InMemorySpanExporter::default(), InMemoryMetricExporter::default());
    let tracers = SdkTracerProvider::builder().with_simple_exporter(spans.clone()).build();
    let meters = SdkMeterProvider::builder().with_periodic_exporter(metrics.clone()).build();
    let subscriber = tracing_subscriber::registry()
        .with(tracing_opentelemetry::layer().with_tracer(tracers.tracer("service")))
        .with(MetricsLayer::new(meters.clone()))
        .with(Targets::new().with_target("replyform", LevelFilter::TRACE));
    let _guard = tracing::subscriber::set_default(subscriber);
    work.await;
    meters.force_flush().unwrap();
    let mut totals = BTreeMap::new();
    let batches = metrics.get_finished_metrics().unwrap();
    for metric in batches.iter().flat_map(|it| it.scope_metrics()).flat_map(|it| it.metrics()) {
        let AggregatedMetrics::U64(MetricData::Sum(sum)) = metric.data() else {
            panic!("{metric:?}")
        };
        totals.insert(metric.name().to_owned(), sum.data_points().map(|it| it.value()).sum());
    }
    (spans.get_finished_spans().unwrap(), totals)
}

fn attribute(span: &SpanData, name: &str) -> Option<Value> {
    span.attributes.iter().find(|it| it.key.as_str() == name).map(|it| it.value.clone())
}

async fn answering(text: &str) -> replyform::client::ClientBuilder {
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 6, "output_tokens": 3});
    let content = json!([{"type": "text", "text": text}]);
    let body = json!({"id": "msg_1", "model": "m-2026", "content": content, "stop_reason": "end_turn", "usage": usage});
    model(Provider::Anthropic, 200, body).await.mode(Mode::Prompt).max_tokens(50)
}

#[tokio::test]
async fn spans_have_the_conventions_fields_and_no_text() {
    let down =
        model(Provider::Mistral, 503, "private outage").await.temperature(0.5).max_retries(1);
    let client =
        down.fallback(answering(r#"["private reply",]"#).await.build().unwrap()).build().unwrap();
    let (spans, totals) =
        exported(async { drop(client.ask::<Vec<String>>("private input").await.unwrap()) }).await;
    let [failed, turn, ask] = &spans[..] else { panic!("{spans:#?}") };

    assert_eq!((&*turn.name, &turn.span_kind), ("chat m", &SpanKind::Client));
    assert_eq!([failed.parent_span_id, turn.parent_span_id], [ask.span_context.span_id(); 2]);
    let expected: [(_, Value); 12] = [
        (named::GEN_AI_OPERATION_NAME, "chat".into()),
        (named::GEN_AI_PROVIDER_NAME, "anthropic".into()),
        (named::GEN_AI_REQUEST_MODEL, "m".into()),
        (named::GEN_AI_REQUEST_MAX_TOKENS, 50.into()),
        (named::GEN_AI_RESPONSE_MODEL, "m-2026".into()),
        (named::GEN_AI_RESPONSE_ID, "msg_1".into()),
        (named::GEN_AI_RESPONSE_FINISH_REASONS, r#"["stop"]"#.into()),
        (named::GEN_AI_USAGE_INPUT_TOKENS, 20.into()),
        (named::GEN_AI_USAGE_OUTPUT_TOKENS, 3.into()),
        (named::GEN_AI_USAGE_CACHE_READ_INPUT_TOKENS, 4.into()),
        (named::GEN_AI_USAGE_CACHE_CREATION_INPUT_TOKENS, 6.into()),
        (named::SERVER_ADDRESS, "127.0.0.1".into()),
    ];
    for (name, value) in &expected {
        assert_eq!(attribute(turn, name).as_ref(), Some(value), "{name}");
    }
    for key in
        turn.attributes.iter().map(|it| it.key.as_str()).filter(|it| it.starts_with("gen_ai."))
    {
        assert!(expected.iter().any(|(name, _)| *name == key), "{key} is not checked");
    }
    assert!(matches!(attribute(turn, named::SERVER_PORT), Some(Value::I64(_))));

    assert!(matches!(
        (&failed.status, &turn.status, &ask.status),
        (Status::Error { .. }, Status::Unset, Status::Unset)
    ));
    for (name, value) in [
        (named::ERROR_TYPE, Value::from("retries_exhausted")),
        (named::GEN_AI_PROVIDER_NAME, "mistral_ai".into()),
        (named::GEN_AI_REQUEST_TEMPERATURE, 0.5.into()),
        (named::GEN_AI_OUTPUT_TYPE, "json".into()),
    ] {
        assert_eq!(attribute(failed, name), Some(value), "{name}");
    }
    assert_eq!(attribute(ask, "replyform.answered_by"), Some("anthropic/m".into()));
    let counted =
        ["fallbacks", "repairs", "retries", "turns"].map(|it| (format!("replyform.{it}"), 1));
    assert_eq!(totals, counted.into());
    assert!(!format!("{spans:?}").contains("private"));
}

#[tokio::test]
async fn faults_are_counted_and_text_is_there_if_asked_for() {
    let client = answering("[2.5]").await.trace_text(true).build().unwrap();
    let (spans, totals) =
        exported(async { drop(client.ask::<Vec<u8>>("Count.").await.unwrap_err()) }).await;
    assert_eq!((totals["replyform.turns"], totals["replyform.faults"]), (4, 4));
    let json = |name| {
        serde_json::from_str::<serde_json::Value>(&attribute(&spans[0], name).unwrap().as_str())
            .unwrap()
    };
    let parts = |text| json!([{"type": "text", "content": text}]);
    assert_eq!(
        json(named::GEN_AI_INPUT_MESSAGES)[1],
        json!({"role": "user", "parts": parts("Count.")})
    );
    assert_eq!(
        json(named::GEN_AI_OUTPUT_MESSAGES),
        json!([{"role": "assistant", "parts": parts("[2.5]"), "finish_reason": "stop"}])
    );
}

/// Begins a reply, and never ends it.
struct Stalling;

impl Backend for Stalling {
    fn turn<'a>(&'a self, _: &'a Request, sink: &'a Sink) -> BackendFuture<'a> {
        sink.count(replyform::Usage::new(70, 2).with_reasoning_tokens(1));
        sink.send(replyform::ReplyEvent::Text { text: "[1, ".into() });
        Box::pin(std::future::pending())
    }
}

#[tokio::test]
async fn a_stream_that_is_dropped_tells_its_tokens() {
    let client =
        Client::builder(Provider::Vllm, "m").mode(Mode::Prompt).backend(Stalling).build().unwrap();
    let (spans, _) = exported(async {
        client.stream(&Parser::<Vec<u8>>::new(), "Count.").unwrap().next().await.unwrap();
    })
    .await;
    let [turn, ask] = &spans[..] else { panic!("{spans:#?}") };
    for (span, name, value) in [
        (turn, named::ERROR_TYPE, Value::from("cancelled")),
        (turn, named::GEN_AI_REQUEST_STREAM, true.into()),
        (turn, named::GEN_AI_USAGE_INPUT_TOKENS, 70.into()),
        (turn, named::GEN_AI_USAGE_REASONING_OUTPUT_TOKENS, 1.into()),
        (ask, named::ERROR_TYPE, "cancelled".into()),
        (ask, "replyform.input_tokens", 70.into()),
    ] {
        assert_eq!(attribute(span, name), Some(value), "{name}");
    }
}
