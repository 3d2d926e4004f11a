//! Long documents, through the client.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::sync::Mutex;

use replyform_client::{Client, Extractor, Request, ScriptedModel};
use replyform_core::documents::Extraction;
use replyform_core::{AskError, AskErrorKind, Finish, Parser, Reply, Role, Usage};
use serde_json::{Value, json};

type Span = (String, Range<usize>);

fn parser() -> Parser<Value> {
    let fields = json!([{"name": "label", "type": "str"}, {"name": "passage", "type": "quote"}]);
    let clauses =
        json!({"name": "clauses", "type": "array", "items": {"type": "object", "fields": fields}});
    Parser::from_fields(&json!({"name": "Clauses", "fields": [clauses]})).unwrap()
}

fn input(request: &Request) -> &str {
    let first_turn = request.messages().iter().take_while(|it| it.role() != Role::Assistant);
    first_turn.last().unwrap().content()
}

/// Quotes each of `spans` that its part holds, unless `fault` has something else for that part.
fn model(
    text: &str,
    spans: &[Span],
    with_starts: bool,
    fault: impl Fn(&str) -> Option<Result<Reply<'static>, AskError>> + Send + Sync + 'static,
) -> ScriptedModel {
    let spans = Vec::from_iter(
        spans.iter().map(|(label, at)| (label.clone(), text[at.clone()].to_owned())),
    );
    ScriptedModel::from_fn(move |request| {
        let held = spans.iter().filter(|(_, passage)| input(request).contains(passage));
        let clause = |(label, passage): &(String, String)| {
            let item = json!({"label": label, "passage": passage});
            if with_starts { json!({"item": item, "starts": passage}) } else { item }
        };
        let clauses = Value::from_iter(held.map(clause));
        let reply = Reply::new(json!({"clauses": clauses}).to_string()).usage(Usage::new(1, 1));
        fault(input(request)).unwrap_or(Ok(reply))
    })
}

fn extractor(model: &ScriptedModel, size: usize) -> Extractor<Value> {
    Extractor::new(&Client::scripted(model), &parser()).chunks(size, 1200)
}

fn run(extractor: &Extractor<Value>, text: &str) -> Extraction<Value> {
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let mut last = (0, 1);
    let extraction =
        pollster::block_on(sendable(extractor.run(text, |done, all| last = (done.done(), all))));
    assert_eq!(last.0, last.1);
    extraction.unwrap()
}

fn spans(json: &Value, place: fn(&Value) -> &Value) -> Vec<Span> {
    let span = |it: &Value| {
        let [start, end] = ["start", "end"].map(|key| place(it)[key].as_u64().unwrap() as usize);
        (it["label"].as_str().unwrap().to_owned(), start..end)
    };
    json.as_array().unwrap().iter().map(span).collect()
}

/// Every span comes back once. With failures, those parts are reported, and only their spans are lost.
fn check(text: &str, labelled: &[Span]) {
    for size in [2_000, 6_000, 25_000] {
        for with_starts in [true, false] {
            let whole = run(&extractor(&model(text, labelled, with_starts, |_| None), size), text);
            assert_eq!(spans(&whole.value().unwrap()["clauses"], |it| &it["passage"]), labelled);
        }

        let fails = |part: &str| part.len().is_multiple_of(3);
        let failing = model(text, labelled, false, move |part| {
            let fault = || [Ok("No.".into()), Err(AskError::new(AskErrorKind::Http, "down"))];
            fails(part).then(|| fault()[part.len() % 2].clone())
        });
        let partial = run(&extractor(&failing, size), text);
        let requests = failing.requests();
        let is_first_turn =
            |it: &&Request| it.messages().iter().all(|it| it.role() != Role::Assistant);
        let mut asked = Vec::from_iter(requests.iter().filter(is_first_turn).map(input));
        let is_read =
            |(_, at): &&Span| asked.iter().any(|it| !fails(it) && it.contains(&text[at.clone()]));
        let read = Vec::from_iter(labelled.iter().filter(is_read).cloned());
        if !asked.iter().all(|part| fails(part)) {
            assert_eq!(spans(&partial.partial()["clauses"], |it| &it["passage"]), read);
        }
        asked.retain(|part| fails(part));
        assert_eq!(Vec::from_iter(partial.unread().iter().map(|it| &text[it.range()])), asked);
        assert_eq!(partial.value().is_ok(), asked.is_empty());
    }
}

fn contract() -> (String, Vec<Span>) {
    let (mut text, mut spans) = (String::new(), Vec::new());
    for number in 0..300 {
        let start = text.len();
        text += &format!("Clause {number} binds{} here.", " the café".repeat(number % 41));
        spans
            .extend((number % 7 == 0).then(|| (format!("kind {}", number % 2), start..text.len())));
        text += if number % 5 == 0 { "\n\n" } else { " " };
    }
    (text, spans)
}

#[test]
fn each_span_comes_back_once_and_each_unread_range_is_reported() {
    let (text, spans) = contract();
    check(&text, &spans);
}

#[test]
fn a_passage_that_stands_twice_is_placed_by_its_line_breaks() {
    let (first, again) = ("Neither party\nis liable.", "Neither party is\nliable.");
    for lines in [0, 100, 150] {
        let lead = "All is agreed.\n".repeat(lines);
        let text = format!("{lead}{first}\n{}{again}\n{lead}", "So it is.\n".repeat(90));
        check(&text, &[("cap".to_owned(), lead.len()..lead.len() + first.len())]);
    }
}

#[test]
#[ignore = "needs REPLYFORM_DOCUMENT_CASES, a file of other people's data"]
fn the_same_holds_for_labelled_contracts() {
    let cases = fs::read_to_string(std::env::var("REPLYFORM_DOCUMENT_CASES").unwrap()).unwrap();
    let mut count = 0;
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let labelled = spans(&case["spans"], |it| it);
        check(case["text"].as_str().unwrap(), &labelled);
        count += labelled.len();
    }
    assert_eq!(count, 52);
}

#[test]
fn a_resumed_run_pays_only_for_what_is_not_kept() {
    let ((text, spans), folder) = (contract(), tempfile::tempdir().unwrap());
    let path = folder.path().join("parts.jsonl");
    let cut =
        |part: &str| (part.len() > 5000).then(|| Ok(Reply::new("{").finish(Finish::Truncated)));
    let resumed = || {
        let model = model(&text, &spans, true, cut);
        let extractor = extractor(&model, 6000).results(&path);
        let json = json!(run(&extractor, &text));
        assert_eq!(extractor.usage().output_tokens() == 0, model.requests().is_empty());
        (json, model.requests().len())
    };
    let (unbroken, turns) = resumed();
    assert_eq!(unbroken["value"]["clauses"].as_array().unwrap().len(), spans.len());
    assert_eq!(resumed(), (unbroken.clone(), 0));

    // A kill leaves some lines, and half of the next.
    let lines = fs::read_to_string(&path).unwrap();
    let kept = lines.split_inclusive('\n').take(turns / 2).map(str::len).sum::<usize>();
    fs::write(&path, &lines[..kept + 20]).unwrap();
    assert_eq!(resumed(), (unbroken, turns - turns / 2));
}

#[test]
fn a_result_file_of_version_1_opens_and_a_newer_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let open = |version: u8| {
        let path = folder.path().join("parts.jsonl");
        let line = json!({"version": version, "request": "0f", "cut": false, "answer": [1]});
        fs::write(&path, line.to_string()).unwrap();
        let extractor = extractor(&ScriptedModel::new([r#"{"clauses": []}"#]), 2000).results(path);
        pollster::block_on(extractor.run("Text.", |_, _| {})).map(drop)
    };
    assert_eq!(open(1), Ok(()));
    assert!(open(2).unwrap_err().to_string().contains("upgrade replyform"));
}

#[test]
fn a_cut_that_leaves_a_part_unread_is_asked_about_again() {
    let ((text, spans), folder) = (contract(), tempfile::tempdir().unwrap());
    let path = folder.path().join("parts.jsonl");
    let capped =
        model(&text, &spans, true, |_| Some(Ok(Reply::new("{").finish(Finish::Truncated))));
    assert!(run(&extractor(&capped, 25_000).results(&path), &text).value().is_err());
    let mended = model(&text, &spans, true, |_| None);
    let resumed = run(&extractor(&mended, 25_000).results(&path), &text);
    assert_eq!(resumed.value().unwrap()["clauses"].as_array().unwrap().len(), spans.len());
}

#[test]
fn a_kept_line_that_leaves_its_part_unread_is_not_trusted_and_not_lost() {
    let folder = tempfile::tempdir().unwrap();
    let (path, none) = (folder.path().join("parts.jsonl"), r#"{"clauses": []}"#);
    let asked = || {
        let model = ScriptedModel::new([none]);
        assert!(run(&extractor(&model, 2000).results(&path), "Short.").value().is_ok());
        model.requests().len()
    };
    assert_eq!([asked(), asked()], [1, 0]);
    // As the first release kept it.
    let cut = fs::read_to_string(&path).unwrap().replace(r#""cut":false"#, r#""cut":true"#);
    fs::write(&path, &cut).unwrap();
    assert_eq!([asked(), asked()], [1, 0]);
    assert!(fs::read_to_string(&path).unwrap().starts_with(&cut));
}

/// Lists each `Fee N` of its part. Every second reply gives 8 for 207, and another payer.
fn wavering() -> ScriptedModel {
    let seen = Mutex::new(HashSet::new());
    ScriptedModel::from_fn(move |request| {
        let part = input(request);
        let is_first = seen.lock().unwrap().insert(part.to_owned());
        let fees = part.lines().filter_map(|line| {
            let fee: u32 = line.strip_prefix("Fee ")?.parse().ok()?;
            Some(json!({"item": if fee == 207 && !is_first { 8 } else { fee }, "starts": line}))
        });
        let payer = part.contains("Ada").then_some(if is_first { "Ada" } else { "Bo" });
        Ok(json!({"payer": payer, "fees": Value::from_iter(fees)}).to_string().into())
    })
}

#[test]
fn the_samples_of_each_part_reach_the_combined_fields_and_are_kept() {
    let text = String::from_iter((0..300).map(|fee| format!("Fee {fee}\n"))) + "Ada pays Bo.";
    let fields = json!([{"name": "payer", "type": "str"}, {"name": "fees", "type": "array", "items": "int"}]);
    let parser = Parser::from_fields(&json!({"name": "Fees", "fields": fields})).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let doubt = |model: &ScriptedModel| {
        let extractor = Extractor::new(&Client::scripted(model), &parser).chunks(600, 100).doubt(2);
        run(&extractor.results(folder.path().join("parts.jsonl")), &text).doubt().unwrap()
    };
    let fresh = doubt(&wavering());
    let flagged = fresh.fields().iter().filter(|it| it.is_doubtful());
    let flagged = Value::from_iter(flagged.map(|it| json!([it.path().to_string(), it.reasons()])));
    assert_eq!(
        flagged,
        json!([["payer", ["reply 2 says \"Bo\""]], ["fees[207]", ["reply 2 says 8"]]])
    );
    assert_eq!(Vec::from_iter(fresh.signals()), ["source", "replies"]);
    assert_eq!(json!(doubt(&ScriptedModel::new([""; 0]))), json!(fresh));
}

#[test]
fn a_part_that_lost_a_sample_says_so_and_is_asked_again() {
    let (folder, none) = (tempfile::tempdir().unwrap(), r#"{"clauses": []}"#);
    let lost = |replies: usize| {
        let extractor = extractor(&ScriptedModel::new(vec![none; replies]), 2000).doubt(2);
        run(&extractor.results(folder.path().join("r")), "Short.").doubt().unwrap().lost_samples()
    };
    assert_eq!([lost(1), lost(2), lost(0)], [1, 0, 0]);
}
