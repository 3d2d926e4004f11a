//! The answers as JSON text. Each value is one token with its probability, so doubt weighs it as it
//! does a chat model's.

use serde_json::Value;

use super::Decisions;
use super::questions::{Closed, Meaning, Part};
use crate::ask::envelope::builder::{ReplyBuilder, Stop};
use crate::ask::envelope::logprobs::Token;
use crate::{Finish, Issue, IssueCode, Path};

/// The probability of each of a question's options, unless the model refused it.
pub(super) type Decided = Option<Vec<f64>>;

/// From here up, what is left out is in as much doubt as a value that is flagged.
const NEARLY_IN: f64 = 0.35;

pub(super) fn write(decisions: &Decisions, decided: &[Decided], reply: &mut ReplyBuilder) {
    let mut json = Json::new(&decisions.questions, decided);
    json.part(&decisions.root);
    // That a value is not stated is the answer, whatever else was refused.
    let is_answered = json.issues.iter().any(|it| it.code() == IssueCode::NotStated);
    reply.stop = Some(match json.unable.filter(|_| !is_answered) {
        Some(why) => Stop::of(Finish::Refused, &why),
        None => Stop::of(Finish::Complete, ""),
    });
    reply.add_text(&String::from_iter(json.tokens.iter().map(Token::text)));
    (reply.tokens, reply.caveats) = (json.tokens, json.issues);
}

struct Json<'a> {
    questions: &'a [Closed],
    decided: &'a [Decided],
    tokens: Vec<Token>,
    issues: Vec<Issue>,
    /// Why there is no value, if the model refused a question or could not tell.
    unable: Option<String>,
}

impl<'a> Json<'a> {
    fn new(questions: &'a [Closed], decided: &'a [Decided]) -> Self {
        Self { questions, decided, tokens: Vec::new(), issues: Vec::new(), unable: None }
    }

    fn plain(&mut self, text: impl ToString) {
        self.tokens.push(Token::new(text.to_string(), 1.0, Vec::new()));
    }

    fn part(&mut self, part: &Part) {
        match part {
            Part::Fixed(value) => self.plain(value),
            Part::Asked(at) => self.leaf(*at),
            Part::List(path, items) => self.list(path, items),
            Part::Assessed(value) => self.assessed(value),
            Part::Object(path, members) => self.object(path, members),
        }
    }

    fn object(&mut self, path: &Path, members: &[(String, Part)]) {
        self.plain('{');
        let mut comma = "";
        for (key, member) in members {
            let key = Value::from(key.as_str());
            if let Some(absence) = self.absence(member) {
                self.leave_out(path, &key, 1.0 - absence);
                continue;
            }
            self.plain(format_args!("{comma}{key}: "));
            self.part(member);
            comma = ", ";
        }
        self.plain('}');
    }

    /// What is left out has no token, so its doubt falls on the list or object `around` it.
    fn leave_out(&mut self, around: &Path, name: &Value, probability: f64) {
        if probability >= NEARLY_IN {
            let why =
                format!("{name} is left out, though the model gave it {:.0}%", 100.0 * probability);
            self.issues.push(Issue::new(IssueCode::Label, around.clone(), None, &why));
        }
    }

    /// The options that no other is likelier than, each with its probability.
    fn likeliest(&self, at: usize) -> Vec<(usize, f64)> {
        let all = self.decided[at].iter().flatten().copied();
        let most = all.clone().fold(0.0, f64::max);
        all.enumerate().filter(|(_, it)| *it == most).collect()
    }

    /// How sure the model is that `member` is to be left out, if it chose that.
    fn absence(&self, member: &Part) -> Option<f64> {
        let Part::Asked(at) = *member else { return None };
        let [(only, probability)] = self.likeliest(at)[..] else { return None };
        (self.questions[at].options[only].meaning == Meaning::Absent).then_some(probability)
    }

    /// The value that a question gives, with its probability. If there is none, that is noted.
    fn value(&mut self, at: usize) -> Option<(&'a Value, f64)> {
        let Closed { name, path, options, .. } = &self.questions[at];
        let (code, why) = match self.likeliest(at)[..] {
            [] => {
                self.unable.get_or_insert(format!("The model declined to decide `{name}`."));
                return None;
            }
            [(only, probability)] => match &options[only].meaning {
                Meaning::Value(value) => return Some((value, probability)),
                Meaning::Unable => {
                    self.unable
                        .get_or_insert(format!("The model cannot tell `{name}` from the input."));
                    return None;
                }
                Meaning::NotStated | Meaning::Absent => {
                    let sure = 100.0 * probability;
                    (
                        IssueCode::NotStated,
                        format!(
                            "the model is {sure:.0}% sure that the input states none of the options"
                        ),
                    )
                }
            },
            [(one, _), (other, _), ..] => {
                let (one, other) = (&options[one].name, &options[other].name);
                (
                    IssueCode::Conflict,
                    format!("the model finds `{one}` and `{other}` equally likely"),
                )
            }
        };
        self.issues.push(Issue::new(code, path.clone(), None, &why));
        None
    }

    fn leaf(&mut self, at: usize) {
        let Some((value, probability)) = self.value(at) else { return self.plain("null") };
        let options = self.questions[at].options.iter().zip(self.decided[at].iter().flatten());
        let rivals = options.filter_map(|(option, probability)| match &option.meaning {
            Meaning::Value(value) if *probability > 0.0 => {
                Some(Token::new(value.to_string(), *probability, Vec::new()))
            }
            _ => None,
        });
        self.tokens.push(Token::new(value.to_string(), probability, rivals.collect()));
    }

    fn list(&mut self, path: &Path, items: &[(Value, usize)]) {
        self.plain('[');
        let mut comma = "";
        for (label, at) in items {
            let Some((is_listed, probability)) = self.value(*at) else { continue };
            if *is_listed == true {
                self.plain(comma);
                self.tokens.push(Token::new(label.to_string(), probability, Vec::new()));
                comma = ", ";
            } else if let Some(&[yes, ..]) = self.decided[*at].as_deref() {
                self.leave_out(path, label, yes);
            }
        }
        self.plain(']');
    }

    fn assessed(&mut self, value: &Part) {
        let mut inner = Self::new(self.questions, self.decided);
        inner.part(value);
        if let Some(why) = inner.unable {
            return self
                .plain(serde_json::json!({"reason": why, "assessed": false, "value": null}));
        }
        self.plain(
            r#"{"reason": "A decision model gives no reasons.", "assessed": true, "value": "#,
        );
        self.tokens.extend(inner.tokens);
        self.issues.extend(inner.issues);
        self.plain('}');
    }
}
