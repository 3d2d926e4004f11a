//! Talking to models without I/O: response bodies, request fields and asking again.

mod asking;
mod bodies;
mod calls;
mod context;
mod doubt;
mod envelopes;
mod framing;
mod patching;
mod quirks;
mod recordings;
mod request_fields;
mod saving;
mod second_turn;
mod tools;
mod trust;
mod turns;
