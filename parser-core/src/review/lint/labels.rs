//! The rules about the labels of a literal or a tag.

use std::collections::HashMap;

use super::{LintRule, LintWarning};
use crate::schema::shape::{Kind, Labels, NodeId, Place, Shape};

pub(super) fn review(shape: &Shape, places: &[(NodeId, Place)]) -> Vec<LintWarning> {
    let mut warnings = Vec::new();
    for (id, place) in places {
        match shape.kind(*id) {
            Kind::Labels(labels) => {
                warnings.extend(partly_described(labels, place));
                warnings.extend(differing_by_case(labels, place));
            }
            Kind::Union(union) => warnings.extend(
                union
                    .tag
                    .iter()
                    .flat_map(|tag| differing_by_case(&tag.labels, &place.key(&tag.key))),
            ),
            _ => {}
        }
    }
    warnings
}

fn partly_described(labels: &Labels, place: &Place) -> Option<LintWarning> {
    let bare = labels.all.iter().filter(|label| label.notes.description.is_none());
    let bare: Vec<String> = bare.map(|label| label.value.to_string()).collect();
    (1..labels.all.len()).contains(&bare.len()).then(|| {
        let message = format!("some labels are described, but not {}", bare.join(", "));
        LintRule::PartlyDescribedLiteral.at(place, &message, "say when to choose each label")
    })
}

fn differing_by_case(labels: &Labels, place: &Place) -> Option<LintWarning> {
    let mut seen = HashMap::new();
    labels.all.iter().find_map(|label| {
        let earlier = seen.insert(label.value.as_str()?.to_lowercase(), &label.value)?;
        let message = format!("{earlier} and {} differ only by case", label.value);
        let remedy = "rename one, since models and providers change the case of a label";
        (*earlier != label.value).then(|| LintRule::LabelsDifferByCase.at(place, &message, remedy))
    })
}
