//! A schema as closed questions: one for each boolean, label, small integer and label of a list.

use serde_json::Value;

use crate::schema::shape::{Kind, Labels, NodeId, Notes, Object, Repr, Shape};
use crate::{Error, Path};

/// OpenAI's limits. Jev takes as many options, and a local server says what it takes.
const MOST_QUESTIONS: usize = 400;
const MOST_OPTIONS: usize = 255;
const MOST_INTEGERS: i128 = 25;
const DEEPEST: usize = 32;

/// How the answers make up a value. A number is a question's place among all.
#[derive(Debug, PartialEq)]
pub(super) enum Part {
    /// The schema allows nothing else.
    Fixed(Value),
    Asked(usize),
    /// Each label with the question of whether it is in the list.
    List(Path, Vec<(Value, usize)>),
    Object(Path, Vec<(String, Part)>),
    Assessed(Box<Part>),
}

#[derive(Debug, PartialEq)]
pub(super) struct Closed {
    pub name: String,
    pub path: Path,
    pub instructions: String,
    pub options: Vec<Choice>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Choice {
    pub name: String,
    pub description: Option<String>,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Value(Value),
    /// The field is left out.
    Absent,
    NotStated,
    Unable,
}

impl Closed {
    /// Whether its options are yes and no, in that order, which both APIs ask in a form of its own.
    pub(super) fn is_predicate(&self) -> bool {
        let meanings = self.options.iter().map(|it| &it.meaning);
        meanings.eq(&[true, false].map(|it| Meaning::Value(it.into())))
    }
}

pub(super) fn of(shape: &Shape, task: &str) -> Result<(Part, Vec<Closed>), Error> {
    let mut asking = Asking { shape, questions: Vec::new(), leaves: 0 };
    let told = Vec::from_iter(Some(task.trim().to_owned()).filter(|it| !it.is_empty()));
    let place = Place { told, ..Place::default() };
    let root = asking.part(shape.root, &Notes::default(), place)?;
    if asking.questions.is_empty() {
        return Err(cannot(&Path::root(), "a type that leaves nothing to decide"));
    }
    Ok((root, asking.questions))
}

struct Asking<'a> {
    shape: &'a Shape,
    questions: Vec<Closed>,
    leaves: usize,
}

#[derive(Clone, Default)]
struct Place {
    path: Path,
    /// The task, and what is said of this place and of each around it.
    told: Vec<String>,
    /// What stands here if the input does not say, where the type has room for that.
    nothing: Option<Meaning>,
    is_forced: bool,
    is_assessed: bool,
}

impl Asking<'_> {
    fn part(&mut self, id: NodeId, notes: &Notes, mut place: Place) -> Result<Part, Error> {
        let shape = self.shape;
        if place.path.segments().len() > DEEPEST {
            return Err(cannot(&Path::root(), "a type that holds itself or nests so deeply"));
        }
        place.tell([notes].into_iter().chain(shape.layers(id).map(|it| &shape[it].notes)));
        place.is_forced = shape[id].forced;
        let is_nullable = shape.layers(id).any(|it| matches!(shape.kind(it), Kind::Nullable(_)));
        if is_nullable {
            place.nothing = Some(Meaning::Value(Value::Null));
        }
        let what = match shape.kind(shape.core(id)) {
            Kind::Bool => {
                // A name alone is no question.
                if place.told.last() == Some(&place.path.to_string()) {
                    place.told.push("Is this true of the input?".to_owned());
                }
                let way_out = place.nothing.clone();
                return self.ask(place, yes_and_no(), way_out).map(Part::Asked);
            }
            Kind::Labels(labels) => {
                return self.one_of(place, options(labels), labels.has_catch_all());
            }
            Kind::Number(number) if matches!(number.repr, Repr::Integer { .. }) => {
                let range = number.integers.clone();
                if !range.is_empty() && range.end().saturating_sub(*range.start()) < MOST_INTEGERS {
                    let integers = range.filter_map(serde_json::Number::from_i128);
                    let options = integers.map(|it| choice(it.to_string(), None, it.into()));
                    return self.one_of(place, options.collect(), false);
                }
                "an integer that has over 25 values"
            }
            Kind::List(list) => match shape.kind(shape.core(list.item)) {
                Kind::Labels(labels) if list.prefix.is_empty() => {
                    return self.some_of(&place, labels);
                }
                _ => "a list of anything but labels",
            },
            Kind::Object(object) if object.fields.is_empty() || object.rest.values().is_some() => {
                "a map"
            }
            Kind::Object(_) if is_nullable => "an object that may be null",
            Kind::Object(object) => return self.object(object, &place),
            Kind::Number(_) => "a number with a fraction",
            Kind::Text(_) => "free text",
            Kind::Union(_) => "a union",
            _ => "a value of this type",
        };
        Err(cannot(&place.path, what))
    }

    fn object(&mut self, object: &Object, outer: &Place) -> Result<Part, Error> {
        let within =
            |key: &str| Place { path: outer.path.key(key), nothing: None, ..outer.clone() };
        if let Some(value) = object.assessed {
            let place = Place { is_assessed: true, ..within("value") };
            return Ok(Part::Assessed(self.part(value, &Notes::default(), place)?.into()));
        }
        let mut members = Vec::new();
        for field in &object.fields {
            let mut place = within(&field.name);
            // A Rust field that is left out takes its default, which the model did not choose.
            if !field.required && (field.null_if_absent || !self.shape.typed) {
                place.nothing = Some(Meaning::Absent);
            }
            members.push((field.name.clone(), self.part(field.node, &field.notes, place)?));
        }
        Ok(Part::Object(outer.path.clone(), members))
    }

    fn one_of(
        &mut self,
        place: Place,
        options: Vec<Choice>,
        has_catch_all: bool,
    ) -> Result<Part, Error> {
        let is_closed = place.is_forced || has_catch_all;
        let way_out = place.nothing.clone().or((!is_closed).then_some(Meaning::NotStated));
        if let ([Choice { meaning: Meaning::Value(only), .. }], None) = (&options[..], &way_out) {
            self.count(&place.path)?;
            return Ok(Part::Fixed(only.clone()));
        }
        self.ask(place, options, way_out).map(Part::Asked)
    }

    fn some_of(&mut self, list: &Place, labels: &Labels) -> Result<Part, Error> {
        let mut items = Vec::new();
        for (Choice { name, description, .. }, label) in
            options(labels).into_iter().zip(&labels.all)
        {
            let mut place = Place { path: list.path.key(&name), ..list.clone() };
            let described = description.map(|it| format!(" ({it})")).unwrap_or_default();
            place.told.push(format!("Does this one apply: {name}{described}?"));
            items.push((label.value.clone(), self.ask(place, yes_and_no(), None)?));
        }
        Ok(Part::List(list.path.clone(), items))
    }

    fn ask(
        &mut self,
        place: Place,
        mut options: Vec<Choice>,
        way_out: Option<Meaning>,
    ) -> Result<usize, Error> {
        let Place { path, mut told, is_assessed, .. } = place;
        self.count(&path)?;
        if let Some(meaning) = way_out {
            // Beside numbers "none" would mean zero, and beside yes and no it would mean no.
            let is_word = |it: &Choice| {
                matches!(it.meaning, Meaning::Value(Value::String(_)))
                    && !it.name.eq_ignore_ascii_case("none")
            };
            let name = if options.iter().all(is_word) { "none" } else { "not stated" };
            add(
                &mut options,
                name,
                Some("None of the others, or the input does not say".into()),
                meaning,
            );
        }
        if is_assessed {
            add(
                &mut options,
                "cannot tell",
                Some("The input is missing or unreadable".into()),
                Meaning::Unable,
            );
        }
        if options.len() > MOST_OPTIONS {
            return Err(cannot(&path, &format!("a choice of over {MOST_OPTIONS} options")));
        }
        if told.is_empty() {
            told.push("Give the answer for this input.".to_owned());
        }
        let name = if path.is_root() { "answer".to_owned() } else { path.to_string() };
        self.questions.push(Closed { name, path, instructions: told.join("\n"), options });
        Ok(self.questions.len() - 1)
    }

    fn count(&mut self, path: &Path) -> Result<(), Error> {
        self.leaves += 1;
        if self.leaves > MOST_QUESTIONS {
            return Err(cannot(path, &format!("over {MOST_QUESTIONS} values")));
        }
        Ok(())
    }
}

impl Place {
    /// Adds a line with the place's name and all that the schema says of it.
    fn tell<'a>(&mut self, notes: impl Iterator<Item = &'a Notes>) {
        let mut words = Vec::from_iter((!self.path.is_root()).then(|| self.path.to_string()));
        for text in notes.filter_map(described) {
            if !words.contains(&text) {
                words.push(text);
            }
        }
        self.told.extend((!words.is_empty()).then(|| words.join(": ")));
    }
}

fn described(notes: &Notes) -> Option<String> {
    let missing = notes.missing.iter().map(|it| format!("If it is not stated: {it}"));
    let examples = notes.examples.iter().map(|it| format!("Example: {it}"));
    notes.description.iter().cloned().chain(missing).chain(examples).reduce(|a, b| a + "\n" + &b)
}

fn choice(name: String, description: Option<String>, value: Value) -> Choice {
    Choice { name, description, meaning: Meaning::Value(value) }
}

fn yes_and_no() -> Vec<Choice> {
    vec![choice("yes".into(), None, true.into()), choice("no".into(), None, false.into())]
}

fn options(labels: &Labels) -> Vec<Choice> {
    let mut options = Vec::new();
    // One more than can be asked is enough to refuse them.
    for label in labels.all.iter().take(MOST_QUESTIONS + 1) {
        let name = label.value.as_str().map_or_else(|| label.value.to_string(), str::to_owned);
        let description = described(&label.notes).or(label.other.then(|| "Anything else".into()));
        add(&mut options, &name, description, Meaning::Value(label.value.clone()));
    }
    options
}

/// An answer gives only the option's name, so no two may share one.
fn add(options: &mut Vec<Choice>, name: &str, description: Option<String>, meaning: Meaning) {
    let mut name = name.to_owned();
    while options.iter().any(|it| it.name == name) {
        name.push('_');
    }
    options.push(Choice { name, description, meaning });
}

fn cannot(path: &Path, what: &str) -> Error {
    let takes = "it takes booleans, labels, lists of labels and small ranges of integers";
    let place = if path.is_root() { String::new() } else { path.to_string() };
    Error::schema_at(place, format_args!("a decision model cannot be asked for {what}; {takes}"))
}
