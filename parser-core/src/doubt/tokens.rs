//! What the model's own probabilities say of one value.

use std::ops::Range;

use crate::{Logprob, Reply};

/// The tokens that write one value.
pub(super) struct Written<'a> {
    text: &'a str,
    span: Range<usize>,
    tokens: &'a [Logprob],
}

impl<'a> Written<'a> {
    pub(super) fn at(reply: &'a Reply<'_>, mut span: Range<usize>) -> Option<Self> {
        let (text, all) = (reply.text(), reply.logprobs());
        let written = text.get(span.clone())?;
        // The tokens of the quotes also hold the punctuation around the value.
        if written.len() > 2 && written.starts_with('"') && written.ends_with('"') {
            span = span.start + 1..span.end - 1;
        }
        let from = all.partition_point(|token| token.span().end <= span.start);
        let to = all.partition_point(|token| token.span().start < span.end);
        let tokens = all.get(from..to).filter(|tokens| !tokens.is_empty())?;
        Some(Self { text, span, tokens })
    }

    /// Of the whole value.
    pub(super) fn probability(&self) -> f64 {
        self.tokens.iter().map(Logprob::logprob).sum::<f64>().exp()
    }

    /// Of its least likely token, which unlike the product does not fall with length alone.
    pub(super) fn weakest(&self) -> f64 {
        self.tokens.iter().map(Logprob::logprob).fold(0.0, f64::min).exp()
    }

    /// The labels, which are sorted, that another token would have begun, the likeliest first.
    /// A token that begins several counts for none.
    pub(super) fn rivals(&self, labels: &[&str], own: &str) -> Vec<(String, f64)> {
        let (mut rivals, mut before) = (Vec::<(String, f64)>::new(), 0.0);
        for token in self.tokens {
            let start = token.span().start;
            let lead = self.text.get(start..self.span.start).unwrap_or_default();
            let so_far = self.text.get(self.span.start..start).unwrap_or_default();
            for (text, logprob) in token.alternatives() {
                let Some(rest) = text.strip_prefix(lead) else { continue };
                let begun = format!("{so_far}{rest}");
                let Some(label) = only_label(labels, &begun).filter(|it| *it != own) else {
                    continue;
                };
                let probability = (before + logprob).exp();
                match rivals.iter_mut().find(|(rival, _)| rival == label) {
                    Some((_, sum)) => *sum += probability,
                    None => rivals.push((label.to_owned(), probability)),
                }
            }
            before += token.logprob();
        }
        // A log-probability is kept to about seven digits.
        rivals.iter_mut().for_each(|(_, it)| *it = (*it * 1e6).round() / 1e6);
        rivals.sort_by(|a, b| b.1.total_cmp(&a.1));
        rivals
    }
}

fn only_label<'a>(labels: &[&'a str], begun: &str) -> Option<&'a str> {
    if let Some((whole, _)) = begun.split_once('"') {
        return labels.binary_search(&whole).ok().map(|at| labels[at]);
    }
    let from = labels.partition_point(|label| *label < begun);
    let mut matching = labels[from..].iter().copied().take_while(|label| label.starts_with(begun));
    matching.next().filter(|_| !begun.is_empty() && matching.next().is_none())
}
