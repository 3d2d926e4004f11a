use replyform::{Error, ErrorKind, IssueCode, Parser, Quote, Reply, Structured, parse};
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
