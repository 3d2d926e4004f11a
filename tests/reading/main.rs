//! The reading rules, as tables of replies and what each must give.

mod aligning;
mod calls;
mod choosing;
mod documents;
mod limits;
mod locating;
mod marks;
mod messages;
mod parts;
mod repairs;
mod scalars;
mod schemas;
mod spellings;
mod stray_keys;
mod strict;
mod strings;
mod syntax;
mod table;
mod typed;
mod withdrawing;
