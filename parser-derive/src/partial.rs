//! Writes `PartialName`: the item again, under the names that serde reads, with every field optional.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use serde_derive_internals::attr::TagType;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, Error, Fields, Generics, LitStr, Path, Result, Type, WherePredicate,
    parse_quote,
};

use crate::ast::{Field, Item, Variant};
use crate::attr::support_path;
use crate::foreign;

pub(crate) fn expand(item: &Item) -> Result<TokenStream> {
    let (input, support) = (item.input, support_path(&item.input.attrs));
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "an answer owns its data; remove the lifetime"));
    }
    let writer = Writer { item, module: parse_quote!(#support::partial), support };
    let (name, module, support) = (&input.ident, &writer.module, &writer.support);
    let only_field = item.only_field().map(|field| writer.shown_type(field)).transpose()?;
    let is_unit = matches!(&input.data, Data::Struct(data) if matches!(data.fields, Fields::Unit));
    let same_as = writer.stand_in(&input.attrs, item.wire())?.or(only_field);
    let same_as = same_as.or_else(|| is_unit.then(|| parse_quote!(())));

    let generics = writer.generics();
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (twin, members) = match same_as {
        Some(ty) => {
            let other = quote_spanned!(ty.span()=> <#ty as #module::Partial>);
            let members = quote! {
                type Partial = #other::Partial;
                fn partial(snapshot: #support::Value) -> ::core::option::Option<Self::Partial> {
                    #other::partial(snapshot)
                }
            };
            (None, members)
        }
        None => {
            let twin = format_ident!("Partial{name}");
            let (definition, assumed) = (writer.twin(&twin)?, writer.twin_generics()?.where_clause);
            let twin = quote! {
                #definition
                #[allow(deprecated)]
                impl #parameters #module::HasTwin for #name #arguments #assumed {
                    type Twin = #twin #arguments;
                }
            };
            (Some(twin), quote!(type Partial = <Self as #module::HasTwin>::Twin;))
        }
    };
    Ok(quote! {
        #twin
        #[automatically_derived]
        #[allow(deprecated)]
        impl #parameters #module::Partial for #name #arguments #bounds { #members }
    })
}

struct Writer<'a> {
    item: &'a Item<'a>,
    support: Path,
    module: Path,
}

impl Writer<'_> {
    /// The standard derives bound a parameter itself, although the twin holds only its twin.
    fn generics(&self) -> Generics {
        let (mut generics, module) = (self.item.input.generics.clone(), &self.module);
        let bounded = self.item.input.generics.type_params().map(|parameter| &parameter.ident);
        generics.make_where_clause().predicates.extend(bounded.map(|name| -> WherePredicate {
            parse_quote!(#name: #module::Partial + ::core::clone::Clone + ::core::fmt::Debug + ::core::cmp::PartialEq)
        }));
        generics
    }

    /// The twin assumes that its fields' types are `Partial`. One that is not is then one error, where
    /// the twin is named, and not one in each of its derives. `for` lets a false bound be written.
    fn twin_generics(&self) -> Result<Generics> {
        let (mut fields, mut types) = (Vec::from_iter(&self.item.fields), Vec::new());
        for variant in self.item.variants.iter().filter(|it| !it.serde.skip_deserializing()) {
            match self.stand_in(&variant.input.attrs, variant.wire())? {
                Some(ty) => types.push(ty),
                None => fields.extend(&variant.fields),
            }
        }
        for field in fields.iter().filter(|field| !field.serde.skip_deserializing()) {
            types.push(self.shown_type(field)?);
        }
        let mut seen = HashSet::new();
        types.retain(|ty| seen.insert(in_quotes(ty)));
        let mut generics = self.generics();
        generics.make_where_clause().predicates.extend(types.iter().map(|ty| -> WherePredicate {
            let module = foreign::placed_at(self.module.to_token_stream(), ty.span());
            let partial = quote_spanned!(ty.span()=> #module::Partial);
            parse_quote!(for<'any> #ty: #partial)
        }));
        Ok(generics)
    }

    fn twin(&self, twin: &syn::Ident) -> Result<TokenStream> {
        let (item, module, generics) = (self.item, &self.module, self.twin_generics()?);
        let (visibility, bounds) = (&item.input.vis, &generics.where_clause);
        let doc = format!("What has arrived of a [`{}`].", item.input.ident);
        let (serde, allowed) = (in_quotes(&quote!(#module::serde)), allowances(&item.input.attrs));
        let head = quote! {
            #[doc = #doc]
            #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::cmp::PartialEq)]
            #[derive(#module::serde::Serialize, #module::serde::Deserialize)]
            #[serde(crate = #serde, bound = "")]
            #[allow(private_bounds)]
            #(#allowed)*
        };
        if let Data::Struct(data) = &item.input.data {
            let fields = self.fields(&data.fields, &item.fields)?;
            let body = match data.fields {
                Fields::Named(_) => quote!(#bounds #fields),
                _ => quote!(#fields #bounds;),
            };
            return Ok(quote! {
                #head
                #[derive(::core::default::Default)]
                #visibility struct #twin #generics #body
            });
        }
        let tag = match item.serde.tag() {
            TagType::External => None,
            TagType::Internal { tag } => Some(quote!(#[serde(tag = #tag)])),
            TagType::Adjacent { tag, content } => {
                Some(quote!(#[serde(tag = #tag, content = #content)]))
            }
            TagType::None => return Err(untagged(&item.input.ident)),
        };
        let read = item.variants.iter().filter(|variant| !variant.serde.skip_deserializing());
        let variants = read.map(|variant| self.variant(variant)).collect::<Result<Vec<_>>>()?;
        Ok(quote!(#head #tag #visibility enum #twin #generics #bounds { #(#variants),* }))
    }

    fn variant(&self, variant: &Variant) -> Result<TokenStream> {
        let (name, attrs) = (&variant.input.ident, &variant.input.attrs);
        if variant.serde.untagged() {
            return Err(untagged(name));
        }
        let fields = match self.stand_in(attrs, variant.wire())? {
            Some(ty) => {
                let (reading, slot) = (self.reading(&ty), self.slot(&ty));
                Some(quote!((#reading #slot)))
            }
            None if variant.is_unit() => None,
            None => Some(self.fields(&variant.input.fields, &variant.fields)?),
        };
        let label = &variant.serde.name().deserialize_name().value;
        let (doc, allowed) = (format!("The variant `{label}`."), allowances(attrs));
        Ok(quote!(#[doc = #doc] #[serde(rename = #label)] #(#allowed)* #name #fields))
    }

    fn fields(&self, written: &Fields, fields: &[Field]) -> Result<TokenStream> {
        let read = fields.iter().filter(|field| !field.serde.skip_deserializing());
        let fields = read.map(|field| self.field(field)).collect::<Result<Vec<_>>>()?;
        Ok(match written {
            Fields::Named(_) => quote!({ #(#fields),* }),
            _ => quote!(( #(#fields),* )),
        })
    }

    fn field(&self, field: &Field) -> Result<TokenStream> {
        let (ty, visibility) = (self.shown_type(field)?, &field.input.vis);
        let (reading, slot) = (self.reading(&ty), self.slot(&ty));
        let Some(name) = &field.input.ident else { return Ok(quote!(#reading #visibility #slot)) };
        let key = &field.serde.name().deserialize_name().value;
        // Read by way of a `Value`, a flattened struct would leave its keys for a flattened map.
        let serde = if field.serde.flatten() {
            quote!(#[serde(flatten)])
        } else {
            quote!(#[serde(rename = #key)] #reading)
        };
        let (doc, allowed) =
            (format!("What has arrived of `{name}`."), allowances(&field.input.attrs));
        Ok(quote!(#[doc = #doc] #serde #(#allowed)* #visibility #name: #slot))
    }

    fn slot(&self, ty: &Type) -> TokenStream {
        let module = &self.module;
        quote_spanned!(ty.span()=> ::core::option::Option<<#ty as #module::Partial>::Partial>)
    }

    fn reading(&self, ty: &Type) -> TokenStream {
        let module = &self.module;
        let read = LitStr::new(&quote!(#module::read::<#ty, _>).to_string(), ty.span());
        let write = in_quotes(&quote!(#module::write));
        quote!(#[serde(default, deserialize_with = #read, serialize_with = #write)])
    }

    fn shown_type(&self, field: &Field) -> Result<Type> {
        let stand_in = self.stand_in(&field.input.attrs, field.wire())?;
        Ok(stand_in.unwrap_or_else(|| field.input.ty.clone()))
    }

    /// The type of `#[partial(with = "..")]`, or else the `wire` type, since a snapshot has that form.
    fn stand_in(&self, attrs: &[Attribute], wire: Option<Type>) -> Result<Option<Type>> {
        let (mut stated, support) = (None, &self.support);
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("partial")) {
            attr.parse_nested_meta(|meta| {
                let ty = || meta.value()?.parse::<LitStr>()?.parse::<Type>();
                let is_expected = meta.path.is_ident("with") && stated.is_none();
                stated = is_expected.then(ty).and_then(Result::ok);
                let usage = || meta.error("write this once, as `#[partial(with = \"String\")]`");
                stated.as_ref().map(drop).ok_or_else(usage)
            })?;
        }
        Ok(stated.or(wire).map(|ty| match ty {
            // A schema that a function makes names no type.
            Type::Infer(_) => parse_quote!(#support::Value),
            ty => ty,
        }))
    }
}

fn untagged(name: &syn::Ident) -> Error {
    let message = "with no tag, a part of one variant would pass for another; give the enum a tag, \
                   or `#[partial(with = \"replyform::serde_json::Value\")]` to see it as JSON";
    Error::new_spanned(name, message)
}

/// The twin has the same names, and so would raise the same lints.
fn allowances(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| attr.path().is_ident("allow"))
}

fn in_quotes(path: &impl ToTokens) -> String {
    path.to_token_stream().to_string()
}
