mod space;
pub use space::{Domain, DomainError};
