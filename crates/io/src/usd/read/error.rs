//! The error for a file that is not valid USD.

use std::fmt::Display;

use flinders_job::Error;

/// `cause` is usually an error of `openusd`, whose own causes are included.
pub(super) fn invalid(cause: impl Display) -> Error {
    Error::new(format!("this is not valid USD: {cause:#}"))
}
