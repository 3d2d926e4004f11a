//! What an evaluation counts as right, the files that it reads, and what its report shows.

use std::fs;

use replyform_client::eval::{Case, Evaluation, Score};
use replyform_client::{Client, ScriptedModel};
use replyform_core::{Attachment, Error, Fallible, Parser, Question, Quote, Reply};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::evaluating::assert_fails;

fn schema() -> Value {
    let line = json!({"type": "object", "properties": {
        "name": {"type": "string"}, "n": {"type": "integer"}, "unit": {"type": "string"},
    }});
    json!({"type": "object", "required": ["team"], "properties": {
        "team": {"enum": ["sales", "help"]}, "total": {"type": "number"}, "paid": {"type": "boolean"},
        "count": {"type": "integer"},
        "due": {"type": "string", "format": "date"}, "code": {"type": "string"},
        "buyer": {"type": "object", "properties": {"city": {"type": "string"}}},
        "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true},
        "lines": {"type": "array", "items": line},
    }})
}

fn says(reply: Value) -> ScriptedModel {
    ScriptedModel::from_fn(move |_| Ok(reply.to_string().into()))
}

fn evaluation(model: &ScriptedModel) -> Evaluation<Value> {
    Evaluation::new(&Client::scripted(model), &Parser::from_schema(&schema()).unwrap())
}

fn run(evaluation: Evaluation<Value>, cases: &[Case]) -> Result<Score, Error> {
    pollster::block_on(evaluation.run(cases, |_| {}))
}

fn score(reply: Value, expected: Value) -> Score {
    run(evaluation(&says(reply)), &[Case::new("in\nput", &expected).unwrap()]).unwrap()
}

#[test]
fn items_are_paired_by_content_and_a_new_field_costs_nothing() {
    let line = |name: &str, n: u8| json!({"name": name, "n": n});
    let wider =
        |name: &str, n: u8| json!({"name": name, "n": n, "unit": "one of many long words here"});
    let expected =
        json!({"lines": [line("bolt", 1), line("nut", 2), line("gear", 3), line("cog", 4)]});
    let found = |lines: Value| score(json!({"team": "help", "lines": lines}), expected.clone());
    let before = found(json!([line("nut", 9), line("bolt", 1), line("pin", 7), line("cog", 4)]));
    let now = found(json!([wider("nut", 2), wider("bolt", 1), wider("pin", 7), wider("cog", 4)]));

    let json = json!(before);
    let lines = &json["lists"]["lines"];
    let counts =
        [&lines["recall"], &lines["fields"]["name"], &lines["fields"]["n"]].map(|it| &it["count"]);
    assert_eq!(counts, [2, 3, 2]);
    let wrong = json!([{"item": 1, "field": "n", "expected": 2, "found": 9}]);
    let items = json!({"missing": [line("gear", 3)], "extra": [line("pin", 7)], "wrong": wrong});
    assert_eq!(json["misses"][0]["items"], items);

    assert_eq!(json!(now)["lists"]["lines"]["recall"]["count"], 3);
    assert_eq!(json!(now.compare(&before))["cases"]["better"], 1);
    let worse = before.compare(&now);
    assert!(
        worse.to_string().ends_with("75.0% (3/4) before, 50.0% (2/4) now\n  worse: line 1"),
        "{worse}"
    );
    let page = before.html(Some(&worse), None);
    for part in [
        "Model: scripted",
        "Date: ",
        "<h2>Prompt",
        "got worse",
        "(missing)",
        "(extra)",
        "lines[1].n",
        "<pre>in\nput</pre>",
    ] {
        assert!(page.contains(part), "no {part:?} in {page}");
    }
}

#[test]
fn a_set_has_no_order_and_a_list_has() {
    let lines = |a: u8, b: u8| json!([{"n": a}, {"n": b}]);
    let score = score(
        json!({"team": "help", "tags": ["b", "a"], "lines": lines(2, 1)}),
        json!({"tags": ["a", "b"], "lines": lines(1, 2)}),
    );
    assert_eq!(Vec::from_iter(score.fields()), [("tags", 1.0), ("lines", 0.0)]);
}

#[test]
fn new_labels_and_another_order_of_keys_are_scored_without_asking_again() {
    let folder = tempfile::tempdir().unwrap();
    let (path, model) = (folder.path().join("r"), says(json!({"team": "help", "total": 2})));
    let again = |expected: Value| {
        run(evaluation(&model).results(&path), &[Case::new("a", &expected).unwrap()]).unwrap()
    };
    let first = again(json!({"team": "help", "total": 1}));
    assert_eq!(again(json!({"total": 1, "team": "help"})).compare(&first).paired(), 1);
    let mended = again(json!({"total": 2, "team": "help"}));
    assert_eq!((mended.accuracy(), Score::read(&path).unwrap().accuracy()), (1.0, 1.0));
    // The label changed and the answer did not, so that is no gain.
    assert_eq!(json!(mended.compare(&first))["cases"]["better"], 0);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_typed_value_scores_right_against_itself() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Finding {
        evidence: Quote,
        more: Vec<Option<Quote>>,
        sizes: Vec<Fallible<u8>>,
    }
    let (text, reply) = (
        "No pets. No smoking.",
        json!({"evidence": "No pets", "more": ["No smoking"], "sizes": [3]}),
    );
    let parser = Parser::<Finding>::new();
    let value = parser.parse(Reply::new(reply.to_string()).source(text)).unwrap();
    let evaluation = Evaluation::new(&Client::scripted(&says(reply)), &parser);
    let score =
        pollster::block_on(evaluation.run(&[Case::new(text, &value).unwrap()], |_| {})).unwrap();
    assert_eq!(Vec::from_iter(score.fields()), [("evidence", 1.0), ("more", 1.0), ("sizes", 1.0)]);
}

fn of_file(name: &str, content: &str, model: &ScriptedModel) -> Result<Score, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scan.pdf"), "%PDF-1").unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    run(evaluation(model), &Case::read(folder.path().join(name))?)
}

#[test]
fn cases_mean_the_same_in_every_kind_of_file() {
    let expected = json!({"team": "help", "total": 12.5, "paid": true, "code": "007", "buyer": {"city": "Oslo"}, "tags": ["a"], "due": null});
    let case = json!({"input": "Hi", "attach": "scan.pdf", "expected": expected});
    let yaml = "- input: Hi\n  attach: [scan.pdf]\n  expected: {team: help, total: 12.5, paid: true, code: '007', buyer: {city: Oslo}, tags: [a], due: null}";
    let table = "My cases\nInput;attach;Team;total;paid;code;buyer.city;tags;due;remark\nHi;scan.pdf;HELP;12,5;TRUE;007;Oslo;[\"a\"];;x\n;;;\n";
    let model = says(expected);
    let plain = of_file("c.jsonl", &case.to_string(), &model).unwrap();
    for (name, content) in
        [("c.json", &*format!("{:#}", json!([case]))), ("c.yaml", yaml), ("c.CSV", table)]
    {
        let score = of_file(name, content, &model).unwrap();
        assert_eq!(
            json!(score.compare(&plain))["accuracy"],
            json!({"count": 7, "total": 7, "share": 1.0}),
            "{name}"
        );
    }
    assert!(model.requests().iter().all(|it| it.messages()[1].attachments().len() == 1));
}

#[test]
fn a_cell_that_could_be_misread_is_refused_before_any_request() {
    let model = says(json!({}));
    for (table, cause) in [
        ("input,total\na,\"1,200\"", "thousands mark"),
        ("input,count\na,12.000", "thousands mark"),
        ("input,due\na,01/02/2026", "not a date like"),
        ("input,paid\na,perhaps", "neither true nor false"),
        ("input,tags\na,x y", "as JSON"),
        ("input,team,totl\na,help,3", "name it `total`"),
        ("input,team\na,", "expects nothing"),
        ("input,total,error\na,,it timed out", "an error and no answer"),
        ("input,total,Total\na,1,2", "for the same field"),
        ("input,team\n,help", "input is empty"),
    ] {
        assert_fails(of_file("c.csv", table, &model), &["c.csv: line 2", cause]);
    }
    assert!(model.requests().is_empty());
}

#[test]
fn cases_that_differ_only_in_their_attachment_are_told_apart() {
    let scanned = |bytes: &str| {
        let case = Case::new("", &json!({"team": "help"})).unwrap();
        [case.attach(Attachment::from_bytes(bytes).unwrap())]
    };
    let score = |bytes| run(evaluation(&says(json!({"team": "help"}))), &scanned(bytes)).unwrap();
    let paired = ["%PDF-1", "%PDF-2"].map(|bytes| score(bytes).compare(&score("%PDF-1")).paired());
    assert_eq!(paired, [1, 0]);
}

#[cfg(feature = "extractor")]
#[test]
fn a_long_document_is_measured_part_by_part() {
    let model = ScriptedModel::from_fn(|request| {
        let is_last = request.messages().last().unwrap().content().contains("Due: 7");
        Ok(json!({"total": is_last.then_some(7)}).to_string().into())
    });
    let schema = json!({"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]});
    let evaluation =
        Evaluation::new(&Client::scripted(&model), &Parser::from_schema(&schema).unwrap());
    let case = Case::new("All is agreed. ".repeat(200) + "Due: 7", &json!({"total": 7})).unwrap();
    assert_eq!(run(evaluation.chunks(1000, 100).doubt(2), &[case]).unwrap().accuracy(), 1.0);
    assert!(model.requests().len() > 3);
}

#[test]
fn the_curve_is_the_same_in_any_order_and_a_missing_threshold_is_said() {
    let case =
        |at: u8| Case::new(at.to_string(), &json!({"team": if at < 7 { "help" } else { "sales" }}));
    let mut cases = Vec::from_iter((0..20).map(|at| case(at).unwrap()));
    let doubted =
        |cases: &[Case]| run(evaluation(&says(json!({"team": "help"}))).doubt(1), cases).unwrap();
    let curve = json!(doubted(&cases))["curve"].take();
    assert_eq!(curve[13]["right"], json!({"count": 5, "total": 14, "share": 5.0 / 14.0}));
    cases.reverse();
    let score = doubted(&cases).aiming_at(0.99);
    assert_eq!(json!(score)["curve"], curve);
    for shown in [format!("{score:#}"), score.html(None, None)] {
        assert!(shown.contains("no threshold of doubt reaches an accuracy of 99.0%"), "{shown}");
    }
}

#[test]
fn a_lost_sample_is_counted_and_asked_again() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [Case::new("a", &json!({"team": "help"})).unwrap()];
    let lost = |model: &ScriptedModel| {
        let evaluation = evaluation(model).question(|it| Ok(Question::new(it))).doubt(2);
        run(evaluation.results(folder.path().join("r")), &cases).unwrap()
    };
    let first = lost(&ScriptedModel::new([r#"{"team": "help"}"#]));
    assert_eq!((first.lost_samples(), first.accuracy()), (1.0, 1.0));
    assert!(first.to_string().contains("lost a sample"));
    assert_eq!(lost(&says(json!({"team": "help"}))).lost_samples(), 0.0);
}
