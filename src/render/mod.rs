//! Wording and layout. Each function returns text or JSON; text holds colour codes, which the console may drop.

pub mod align;
pub mod csv;
pub mod explore;
pub mod finding;
pub mod hazard;
pub mod image;
pub mod json;
pub mod product;
mod story;
pub mod study;
pub mod style;
pub mod text;
pub mod validate;
mod values;
pub mod why;
