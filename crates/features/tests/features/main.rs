//! Tests of the public API.

mod columns;
mod ngrams;
mod selection;
mod vectors;
