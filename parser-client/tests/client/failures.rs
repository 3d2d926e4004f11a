//! How each kind of failure ends.

use std::time::{Duration, SystemTime};

use replyform_client::Provider::{Anthropic, Gemini};
use replyform_client::{ClientBuilder, Mode};
use replyform_core::AskErrorKind::{self, *};
use replyform_core::{AskError, Question, Usage};
use serde_json::{Value, json};

use crate::server::{Response, Server, blocking, chat_start, events};
use crate::{BAD, GOOD, Order, three_pens};

const AT_ONCE: &[&str] = &["retry-after-ms: 1"];
const SHORT: Duration = Duration::from_millis(300);

fn error(fields: Value) -> Value {
    json!({"error": fields})
}

#[track_caller]
fn fails(builder: ClientBuilder, kind: AskErrorKind) -> AskError {
    let error = blocking(builder).ask::<Order>("3 pens").unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    error
}

#[test]
fn a_bad_reply_and_then_a_good_one_give_the_value() {
    let server = Server::start([Response::chat(BAD), Response::chat(GOOD)]);
    let answer = blocking(server.chat()).ask::<Order>("3 pens").unwrap();
    assert_eq!((answer.value(), answer.usage()), (&three_pens(), Usage::new(20, 4)));
    let messages = &server.received()[1].body["messages"];
    assert_eq!(messages[2], json!({"role": "assistant", "content": BAD}));
    assert_eq!(messages[3]["content"], answer.attempts()[0].error().unwrap().feedback());
}

#[test]
fn a_429_is_retried_no_sooner_than_it_asks_and_is_no_model_turn() {
    let busy = Response::new(429, &["Retry-After: 1.5"], error(json!({"message": "Slow down"})));
    let server = Server::start([busy, Response::chat(GOOD)]);
    let question = Question::new("3 pens").max_iterations(1).unwrap();
    assert_eq!(blocking(server.chat()).ask::<Order>(question).unwrap().attempts().len(), 1);
    let [first, second] = &server.received()[..] else { panic!("not two requests") };
    assert!(second.at - first.at >= Duration::from_millis(1500));
    assert_eq!(first.body, second.body);
}

#[test]
fn a_wait_that_is_too_long_ends_the_asking_at_once() {
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    let in_body = error(json!({"details": [{}, {"retryDelay": "300.5s"}]}));
    for response in [
        Response::new(429, &["retry-after: 121"], ""),
        Response::new(429, &["retry-after: 1e300"], ""),
        Response::new(503, &[&format!("retry-after: {date}")], ""),
        Response::new(429, &[], in_body),
    ] {
        let server = Server::start([response]);
        assert!(fails(server.chat(), RetriesExhausted).message().contains("asks to wait"));
        assert_eq!(server.received().len(), 1);
    }
    let server = Server::start([Response::new(429, &["retry-after: 100"], "")]);
    let error = fails(server.chat().deadline(Duration::from_secs(90)), Deadline);
    assert_eq!((error.status(), server.received().len()), (Some(429), 1));
}

#[test]
fn a_529_is_retried_until_the_retries_run_out() {
    let body = error(json!({"type": "overloaded_error", "message": "Overloaded"}));
    let server = Server::start([Response::new(529, &[], &body), Response::chat(GOOD)]);
    assert_eq!(blocking(server.chat()).ask::<Order>("x").unwrap().value(), &three_pens());

    let server = Server::start([Response::new(529, AT_ONCE, body)]);
    let error = fails(server.builder(Anthropic), RetriesExhausted);
    assert_eq!(error.message(), "after 3 tries: HTTP 529: overloaded_error: Overloaded");
    assert_eq!((error.status(), server.received().len()), (Some(529), 3));
}

#[test]
fn a_quota_error_is_not_retried() {
    let daily = json!([{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]);
    let streamed = events(&[error(json!({"code": "insufficient_quota", "message": "Pay"}))]);
    for response in [
        Response::new(429, AT_ONCE, error(json!({"type": "insufficient_quota", "code": null}))),
        Response::new(429, &[], error(json!({"code": "project_spend_limit_exceeded"}))),
        Response::new(
            429,
            &[],
            error(json!({"details": {"error_code": "enforced_spend_limit_reached"}})),
        ),
        Response::new(429, &[], error(json!({"code": 429, "details": daily}))),
        Response::new(429, &[], error(json!({"code": "billing_hard_limit_reached"}))),
        Response::new(429, &[], error(json!({"code": "organization_usage_limit_exceeded"}))),
        Response::new(429, &[], error(json!({"type": "exceeded_current_quota_error"}))),
        Response::new(429, &[], error(json!({"code": "1113"}))),
        Response::new(
            400,
            &[],
            error(
                json!({"type": "invalid_request_error", "message": "Your credit balance is too low"}),
            ),
        ),
        Response::ok(events(&[error(json!({"type": "billing_error"}))])),
        Response::new(402, &[], ""),
        Response::ok(streamed),
    ] {
        let server = Server::start([response]);
        fails(server.chat(), Quota);
        assert_eq!(server.received().len(), 1);
    }
}

#[test]
fn other_http_errors_name_their_cause_and_keep_earlier_attempts() {
    for (response, message) in [
        (Response::new(404, &[], error(json!("no model m-1"))), "HTTP 404: no model m-1"),
        (Response::new(400, &[], "<b>\u{1b}[2Jbad</b>\n"), "HTTP 400: <b>\\u{1b}[2Jbad</b>"),
        (Response::new(404, &["x-request-id: req_7"], ""), "HTTP 404 (request req_7)"),
        (
            Response::new(
                400,
                &[],
                error(
                    json!({"code": 400, "message": "Provider returned error", "metadata": {"provider_name": "Acme", "raw": "no such model"}}),
                ),
            ),
            "HTTP 400: 400: Provider returned error: Acme: no such model",
        ),
        (Response::new(500, &["x-should-retry: false"], ""), "HTTP 500"),
    ] {
        let server = Server::start([Response::chat(BAD), response]);
        let error = fails(server.chat(), Http);
        assert_eq!((error.message(), error.attempts().len()), (message, 1));
        assert_eq!(server.received().len(), 2);
    }
}

#[test]
fn a_bare_400_from_gemini_after_a_schema_suggests_the_prompt_mode() {
    let bare = json!({"code": 400, "message": "Request contains an invalid argument."});
    let explained = json!({"code": 400, "message": "Bad key", "details": [{"reason": "KEY"}]});
    let unfetched = json!({"code": 400, "message": "Cannot fetch content from the provided URL."});
    for (fields, mode, suggests) in [
        (&unfetched, Mode::Native, false),
        (&bare, Mode::Native, true),
        (&bare, Mode::Tool, true),
        (&bare, Mode::Prompt, false),
        (&explained, Mode::Native, false),
    ] {
        let server = Server::start([Response::new(400, &[], error(fields.clone()))]);
        let error = fails(server.builder(Gemini).mode(mode), Http);
        assert_eq!(error.message().ends_with("use the prompt mode)"), suggests, "{error}");
    }
}

#[test]
fn a_stall_is_a_timeout_or_meets_the_deadline() {
    // Before a whole reply begins, the model may be writing it, so that is not started again.
    for (response, cause) in [
        (Response::stalled(), "raise the timeout"),
        (Response::stalled_after(&chat_start(GOOD)), "after 2 tries"),
    ] {
        let server = Server::start([response]);
        let error = fails(server.chat().timeout(SHORT).max_retries(1), Timeout);
        assert!(error.message().contains(cause), "{error}");
        assert_eq!(error.is_transient(), error.message().contains("tries"));
        fails(server.chat().deadline(SHORT), Deadline);
    }
}

#[test]
fn a_lost_connection_never_gives_the_value_that_came_before_it() {
    for response in [Response::dropped(&chat_start(GOOD)), Response::ok(chat_start(GOOD))] {
        let server = Server::start([response]);
        fails(server.chat().max_retries(0), Connection);
        fails(server.chat().max_retries(1), RetriesExhausted);
        assert_eq!(server.received().len(), 3);
    }
}

#[test]
fn an_error_inside_a_success_is_retried_only_if_it_may_pass() {
    let inside = |code: Value| Response::ok(error(json!({"code": code, "message": "No"})));
    let server = Server::start([inside(json!(502)), Response::chat(GOOD)]);
    assert_eq!(blocking(server.chat()).ask::<Order>("x").unwrap().attempts().len(), 1);

    for response in [inside(json!("invalid_prompt")), Response::ok("<html>")] {
        let server = Server::start([response]);
        fails(server.chat(), Provider);
        assert_eq!(server.received().len(), 1);
    }
}

#[test]
fn an_error_is_classed_alike_as_a_status_and_inside_a_success() {
    let stopped =
        json!({"choices": [{"message": {}, "finish_reason": "insufficient_system_resource"}]});
    for body in [
        error(json!({"code": 429, "status": "RESOURCE_EXHAUSTED"})),
        error(json!({"code": 504, "status": "DEADLINE_EXCEEDED"})),
        error(json!({"code": 503, "type": "unavailable_error"})),
        error(json!({"code": "500", "type": "InternalServerError"})),
        error(json!({"type": "timeout_error", "message": "Late: very"})),
        error(json!({"code": "too_many_requests"})),
        error(json!({"code": "overloaded"})),
        error(json!({"type": "service_unavailable_error"})),
        stopped,
        json!({"object": "chat.completion", "choices": null}),
    ] {
        let server = Server::start([Response::ok(&body)]);
        assert!(fails(server.chat().max_retries(0), Provider).is_transient(), "{body}");
    }
    // Words that look like a code are only words.
    let server = Server::start([Response::ok(error(json!({"message": "503: no such field"})))]);
    assert!(!fails(server.chat(), Provider).is_transient());

    let with =
        |detail| Server::start([Response::ok(error(json!({"code": 429, "details": [detail]})))]);
    fails(with(json!({"violations": [{"quotaId": "RequestsPerDay"}]})).chat(), Quota);
    let late = fails(with(json!({"retryDelay": "300s"})).chat(), RetriesExhausted);
    assert_eq!(late.retry_after(), Some(Duration::from_secs(300)));
}

#[test]
fn a_generation_that_groq_refuses_is_fed_back_and_never_taken() {
    let body =
        error(json!({"code": "tool_use_failed", "message": "Failed", "failed_generation": GOOD}));
    let server = Server::start([Response::new(400, &[], body)]);
    assert_eq!(fails(server.chat(), InvalidOutput).attempts().len(), 4);
    assert_eq!(server.received()[1].body["messages"][2]["content"], GOOD);
}

#[test]
fn a_stream_needs_no_done_but_a_reply_needs_a_finish_reason_unless_allowed() {
    let stop = json!({"choices": [{"delta": {"content": GOOD}, "finish_reason": "stop"}]});
    let server = Server::start([Response::ok(events(&[stop]))]);
    assert_eq!(
        blocking(server.chat().max_retries(0)).ask::<Order>("x").unwrap().value(),
        &three_pens()
    );

    let unfinished = json!({"choices": [{"message": {"content": GOOD}, "finish_reason": ""}]});
    let server = Server::start([Response::ok(unfinished)]);
    fails(server.chat(), Provider);
    let client = blocking(server.chat().allow_missing_finish(true));
    assert_eq!(client.ask::<Order>("x").unwrap().value(), &three_pens());
}

#[test]
fn a_response_over_the_cap_is_given_up_before_it_ends() {
    let server = Server::start([Response::stalled_after(&chat_start(GOOD))]);
    assert!(fails(server.chat().max_response_bytes(100), TooLarge).message().contains("100"));
}

#[test]
fn the_largest_limits_mean_no_limit() {
    let server = Server::start([Response::chat(GOOD)]);
    let builder = server.chat().timeout(Duration::MAX).deadline(Duration::MAX);
    let client = blocking(builder.max_retries(usize::MAX).max_response_bytes(usize::MAX));
    assert_eq!(client.ask::<Order>("x").unwrap().value(), &three_pens());
}

#[test]
fn bad_settings_are_refused_when_the_client_is_built() {
    let server = Server::start([Response::chat(GOOD)]);
    for (builder, cause) in [
        (server.chat().base_url("localhost:8080"), "must be like http://"),
        (server.chat().base_url("/v1"), "must be like http://"),
        (server.chat().temperature(f64::NAN), "temperature"),
        (server.builder(Anthropic).temperature(0.0), "takes no temperature"),
        (server.chat().header("a b", "c"), "header's name"),
        (server.chat().api_key(" "), "the key given is empty"),
        (server.chat().api_key_env("REPLYFORM_UNSET"), "set REPLYFORM_UNSET"),
    ] {
        let error = builder.build().unwrap_err();
        assert!(error.kind() == Config && error.message().contains(cause), "{error}");
    }
}

#[test]
fn the_async_client_outside_tokio_says_what_to_use() {
    let server = Server::start([Response::chat(GOOD)]);
    let error = pollster::block_on(server.chat().build().unwrap().ask::<Order>("x")).unwrap_err();
    assert!(error.message().contains("into_blocking"), "{error}");
}

#[tokio::test]
async fn the_blocking_client_inside_tokio_works() {
    let server = Server::start([Response::chat(GOOD)]);
    assert_eq!(blocking(server.chat()).ask::<Order>("x").unwrap().value(), &three_pens());
}

#[test]
fn a_filtered_prompt_is_a_refusal() {
    let body = error(json!({"code": "content_filter", "message": "The prompt was filtered"}));
    let server = Server::start([Response::new(400, &[], body)]);
    let error = fails(server.chat(), InvalidOutput);
    assert_eq!(error.parse_error().unwrap().kind(), replyform_core::ErrorKind::Refused);
    assert_eq!(server.received().len(), 1);
}

#[test]
fn a_reply_that_gemini_discards_is_asked_for_again() {
    for reason in ["UNEXPECTED_TOOL_CALL", "MALFORMED_RESPONSE"] {
        let good = json!({"content": {"parts": [{"text": GOOD}]}, "finishReason": "STOP"});
        let bodies = [json!({"finishReason": reason}), good];
        let server = Server::start(bodies.map(|it| Response::ok(json!({"candidates": [it]}))));
        let answer = blocking(server.builder(Gemini)).ask::<Order>("x").unwrap();
        assert_eq!((answer.value(), answer.attempts().len()), (&three_pens(), 2));
    }
}
