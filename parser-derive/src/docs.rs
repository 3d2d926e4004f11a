//! `#[structured(ignore_docs)]`. The comments go before anything reads the item, so that every later
//! rule sees the item as if they had never been written.

use syn::{Attribute, Data, DeriveInput, Fields};

use crate::foreign;

pub(crate) fn remove_ignored(input: &mut DeriveInput) {
    let everywhere = remove(&mut input.attrs, false);
    match &mut input.data {
        Data::Struct(data) => remove_in(&mut data.fields, everywhere),
        Data::Enum(data) => {
            for variant in &mut data.variants {
                let in_variant = remove(&mut variant.attrs, everywhere);
                remove_in(&mut variant.fields, in_variant);
            }
        }
        Data::Union(_) => {}
    }
}

fn remove_in(fields: &mut Fields, is_inherited: bool) {
    for field in fields {
        remove(&mut field.attrs, is_inherited);
    }
}

/// Says whether comments are ignored here.
fn remove(attrs: &mut Vec<Attribute>, is_inherited: bool) -> bool {
    let is_ignored =
        is_inherited || foreign::entry(attrs, "structured", &["ignore_docs"]).is_some();
    attrs.retain(|attr| !(is_ignored && attr.path().is_ident("doc")));
    is_ignored
}
