//! Why a launch cannot be run. A fault of the kernel is no error, but a finding.

use std::{fmt, iter};

/// The result of a call that can refuse its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, a compile error, or a limit of the simulator. It displays with all its causes.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl Error {
    /// The cause of type `T`, such as a [`Refusal`] or a [`sim_compile::Error`], if it has one.
    pub fn find<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.0.chain().find_map(|cause| cause.downcast_ref())
    }
}

impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&causes(self.0.as_ref()))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.as_ref())
    }
}

/// An error with its causes, in one line.
pub fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<_> = iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    // Some errors quote their source already.
    causes.dedup_by(|cause, earlier| earlier.contains(cause.as_str()));
    causes.join(": ")
}

/// Something that a description lacks. A front end can say how its users supply it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// Some parameters have no value.
    #[error("kernel `{kernel}` lacks arguments for {}", missing.iter().map(|it| &*it.0).collect::<Vec<_>>().join(", "))]
    MissingArguments {
        /// The kernel.
        kernel: String,
        /// Each parameter, with the form that its value takes.
        missing: Vec<(String, String)>,
    },
    /// There are attributes, but nothing that reads them.
    #[error("attributes need an operator's host code")]
    NoHostCode,
    /// The variable of this name has several values, and only one run is made.
    #[error("the variable `{0}` has several values")]
    SeveralValues(String),
}
