use replyform::{
    Error, ErrorKind, IssueCode, Parser, Place, Quote, Reply, Source, Structured, parse,
};
use serde::Deserialize;
use serde_json::json;

use crate::{places, streamed};

const LEASE: &str = "Rent is 1,200.50 a month.  The tenant may\n\tkeep “small” pets. \
    Subletting is illegal. The landlord can't enter the cafe\u{301}. Heating stays above -5 degrees.";

/// The part of `source` that `passage` is found to be.
fn found<'a>(source: &'a str, passage: &str) -> Result<&'a str, Error> {
    let quotes: Vec<Quote> = parse(Reply::new(json!([passage]).to_string()).source(source))?;
    assert_eq!(quotes[0].text(), passage);
    Ok(&source[quotes[0].range()])
}

#[track_caller]
fn assert_refused(source: &str, passage: &str) {
    let error = found(source, passage).expect_err(passage);
    assert_eq!((error.kind(), error.issues()[0].code()), (ErrorKind::Invalid, IssueCode::Quote));
    assert!(error.feedback().contains("word for word"), "{}", error.feedback());
}

#[test]
fn an_altered_or_blank_quote_is_refused() {
    for passage in [
        "Rent is 1,300.50 a month",
        "The tenant may not keep",
        "The tenant may pets",
        "rent is 1,200.50",
        "The tenant ... pets",
        "",
        ".",
        " \n\u{200b}",
    ] {
        assert_refused(LEASE, passage);
    }
    assert_refused("Rent - due", "-");
    assert_refused("It is 10² wide", "It is 102 wide");
}

#[test]
fn a_cut_that_changes_a_word_or_a_number_is_refused() {
    for passage in
        ["Rent is 1,200", "200.50 a month", "legal", "The landlord can", "5 degrees", "the cafe"]
    {
        assert_refused(LEASE, passage);
    }
    assert_refused("A fee of .5 percent", "5 percent");
    assert_refused("A fee of 1'000 francs", "A fee of 1");
    assert_refused("A fee of 10\u{202f}000 euros", "A fee of 10");
    assert_refused("A non-refundable deposit", "refundable deposit");
}

#[test]
fn forgiven_differences_give_the_bytes_of_the_source() {
    for (passage, expected) in [
        ("month. The tenant may keep", "month.  The tenant may\n\tkeep"),
        ("  keep \"small\" pets\n", "keep “small” pets"),
        ("can’t enter the café", "can't enter the cafe\u{301}"),
        ("-5 degrees.", "-5 degrees."),
        ("Rent", "Rent"),
    ] {
        assert_eq!(found(LEASE, passage), Ok(expected));
    }
    assert_eq!(found("借主はペットを飼える。", "ペットを飼える"), Ok("ペットを飼える"));
    let korean = "\u{1112}\u{1161}\u{11ab} 달";
    assert_eq!(found(korean, "한 달"), Ok(korean));
}

#[test]
fn the_first_whole_occurrence_is_given() {
    let quotes: Vec<Quote> =
        parse(Reply::new(r#"["legal"]"#).source("illegal, legal, legal")).unwrap();
    assert_eq!(quotes[0].range(), 9..14);
}

#[test]
fn no_source_is_an_error_even_with_no_quote_given() {
    for reply in [r#"["Rent"]"#, "[]"] {
        let error = parse::<Vec<Quote>>(reply).unwrap_err();
        assert_eq!((error.kind(), error.is_retryable()), (ErrorKind::Input, false));
        let mut stream = Parser::<Vec<Quote>>::new().stream();
        stream.push(reply);
        assert_eq!(stream.finish().unwrap_err().kind(), ErrorKind::Input);
    }
}

#[derive(Debug, Deserialize, Structured)]
#[serde(tag = "kind")]
enum Term {
    Duty { evidence: Quote },
    Right(Right),
}

#[derive(Debug, Deserialize, Structured)]
struct Right {
    #[serde(flatten)]
    support: Support,
}

#[derive(Debug, Deserialize, Structured)]
struct Support {
    passages: Vec<Quote>,
}

const TERMS: &str =
    r#"[{"kind": "Duty", "evidence": "Rent is"}, {"kind": "Right", "passages": ["pets"]}]"#;

#[test]
fn quotes_work_in_a_tagged_enum_and_a_flattened_struct() {
    let terms: Vec<Term> = parse(Reply::new(TERMS).source(LEASE)).unwrap();
    let [Term::Duty { evidence }, Term::Right(right)] = &terms[..] else { panic!("{terms:?}") };
    assert_eq!(&LEASE[evidence.range()], "Rent is");
    assert_eq!(&LEASE[right.support.passages[0].range()], "pets");

    let error = parse::<Vec<Term>>(Reply::new(TERMS).source("Nothing")).unwrap_err();
    assert_eq!(
        places(&error, TERMS),
        [("[0].evidence".into(), "\"Rent is\""), ("[1].passages[0]".into(), "\"pets\"")]
    );
}

#[test]
fn streamed_items_have_their_quotes_checked() {
    let stream = Parser::<Vec<Term>>::new().stream().source("The Rent is due");
    let items = streamed(stream.items::<Term>("").unwrap(), TERMS);
    assert!(matches!(&items[0], Ok(Term::Duty { evidence }) if evidence.range() == (4..11)));
    assert_eq!(items[1].as_ref().unwrap_err().issues()[0].code(), IssueCode::Quote);
}

#[test]
fn a_model_cannot_supply_the_range_itself() {
    let reply = Reply::new(r#"[{"text": "Free rent", "start": 0, "end": 4}]"#).source(LEASE);
    assert_eq!(parse::<Vec<Quote>>(reply).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_shared_source_finds_the_same_places_however_often_it_is_searched() {
    let source = format!("{LEASE} 租金每月支付。 It is legal, and it is legal.");
    let places = Vec::from_iter(source.char_indices().map(|(at, _)| at));
    let shared = Parser::<Vec<Quote>>::new().with_source(&source);
    let mut found = 0;
    for span in [1, 2, 6, 17].into_iter().flat_map(|length| places.windows(length + 1)) {
        let reply = json!([&source[span[0]..span[span.len() - 1]]]).to_string();
        let alone = parse::<Vec<Quote>>(Reply::new(&reply).source(&source));
        assert_eq!(shared.parse(&reply), alone, "{reply}");
        found += usize::from(alone.is_ok());
    }
    assert!(found > 50, "{found}");
    assert!(shared.parse(Reply::new(r#"["Rent"]"#).source("Another text")).is_err());
}

/// The cases were written for this project, and are model-labelled.
#[test]
fn text_from_a_pdf_is_read_with_and_without_the_index() {
    for line in include_str!("quotes.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let (document, reply) =
            (case["document"].as_str().unwrap(), case["reply"].as_str().unwrap());
        // A passage that is common in its source is not looked up in the index.
        let padded = format!("{document}\n;{}", " padding".repeat(100));
        let parser = Parser::from_schema(&case["schema"]).unwrap().with_source(padded);
        for _ in 0..200 {
            let outcome = match parser.parse(reply) {
                Ok(value) => json!({"value": value}),
                Err(error) => json!({"error": error.kind()}),
            };
            assert_eq!(outcome, case["expect"], "{}", case["id"]);
        }
    }
}

#[test]
fn a_stray_space_beside_a_line_end_hyphen_is_forgiven_and_a_dash_stays_one() {
    for source in ["may termi -\nnate it", "may termi- \n  nate it", "may termi\u{ad} nate it"] {
        assert_eq!(found(source, "may terminate it"), Ok(source));
        assert_refused(source, "nate it");
    }
    for (source, passage) in [
        ("Terms -\nPayment is due", "Payment is due"),
        ("Terms -\nPayment is due", "Terms - Payment"),
        ("as follows-\n\nRent is due", "Rent is due"),
        ("Fruit\n- pears\n- plums", "- pears"),
        ("both pre- and post-war", "both pre-"),
        ("In 2019 100 people left", "100 people left"),
        ("Clause 4.2 100 units", "100 units"),
        ("Item 3 12/05/2024", "12/05/2024"),
        ("Qty 12   300 each", "300 each"),
    ] {
        assert_eq!(found(source, passage).map(|it| it.replace('\n', " ")), Ok(passage.to_owned()));
    }
    assert_refused("Terms -\nPayment is due", "TermsPayment is due");
    assert_refused("A 1 1/2 inch pipe", "1/2 inch pipe");
    assert_refused("A fine of 10\n000 euros", "A fine of 10");
    assert_refused("Within 10–20 days", "20 days");
}

#[test]
fn a_quote_has_its_line_its_page_and_every_place() {
    let source = Source::new("Terms\r\nNet 30.\n\u{c}Freight:\rNet\n30. Net 300.");
    let parser = Parser::<Vec<Quote>>::new().with_source(source.clone());
    let report = parser.report(r#"["Net 30", "Freight"]"#).unwrap();
    let shown = |place: Place| (place.range(), place.line(), place.page());
    let net = [(7..13, 2, Some(1)), (25..31, 4, Some(2))];
    assert_eq!(shown(report.value()[0].place(&source)), net[0]);
    assert_eq!(Vec::from_iter(report.value()[0].places(&source).map(shown)), net);
    let counts = Vec::from_iter(report.quotes().map(|(path, all)| (path.to_string(), all.count())));
    assert_eq!(counts, [("[0]".into(), 2), ("[1]".into(), 1)]);
    assert_eq!(json!(report.value()[1]), json!({"text": "Freight", "start": 16, "end": 23}));
    assert_eq!(report.value()[0].place(&"No pages\nin this".into()).page(), None);
}

#[test]
fn feedback_shows_the_closest_passage_which_can_be_copied() {
    let source = "Fees are fixed. The tenant is\nnot respon-\nsible for the ﬁnal repairs. Pets are not allowed.";
    let closest = |source: &str, passage: &str| {
        let error = found(source, passage).unwrap_err();
        let hint = error.issues()[0].expected()?.split_once("the closest is: ")?.1;
        hint.strip_suffix(')').map(str::to_owned)
    };
    let hint = closest(source, "the tenant is responsible for the final repairs").unwrap();
    assert_eq!(hint, "The tenant is not respon- sible for the ﬁnal repairs");
    assert!(found(source, &hint).is_ok());
    assert_eq!(
        closest("A non-\nrefundable 10 000 fee", "refundable 10").unwrap(),
        "non- refundable 10 000"
    );
    assert_eq!(closest(source, "Smoking is forbidden on every balcony"), None);
    assert_eq!((closest("", "Rent"), closest(source, " ")), (None, None));

    let long = Vec::from_iter((0..400).map(|at| format!("w{at}"))).join(" ");
    let hint = closest(&long, &long.replace("w300", "x300")).unwrap();
    assert!(hint.starts_with("…w292 ") && hint.ends_with('…'), "{hint}");
}
