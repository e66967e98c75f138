//! Tests of the vector instructions.
