//! The reading rules, as tables of replies and what each must give.

mod aligning;
mod choosing;
mod limits;
mod locating;
mod messages;
mod repairs;
mod scalars;
mod schemas;
mod strict;
mod strings;
mod syntax;
mod table;
mod typed;
