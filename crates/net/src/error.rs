//! What can go wrong on the way to a server and back.

use std::io;
use std::path::PathBuf;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed. An `address` is shown without its password and query.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in the messages")]
pub enum Error {
    /// The address is not an HTTP or HTTPS one.
    #[error("{address:?} is not an address that starts with http:// or https://")]
    Address { address: String },

    /// A header cannot be sent. Its value, which may be a secret, is left out.
    #[error("the {name} header has a character that cannot be sent")]
    Header { name: &'static str },

    /// An environment variable names a proxy that cannot be used.
    #[error("{variable} is not the address of an HTTP or SOCKS proxy")]
    Proxy { variable: String },

    /// No whole answer came. `proxy` is the variable that named the proxy, if one was used.
    #[error("{address}: {cause}{}", through(proxy))]
    Connection {
        address: String,
        proxy: Option<String>,
        cause: io::Error,
    },

    /// The server refused.
    #[error("{address}: the server answered {status} {}", reason(*status))]
    Status { address: String, status: u16 },

    /// The redirects go on too long, or from HTTPS to HTTP.
    #[error("{address}: the redirects do not end, or leave HTTPS")]
    Redirect { address: String },

    /// The answer is longer than it may be.
    #[error("{address}: the answer is larger than {limit} bytes")]
    TooLarge { address: String, limit: u64 },

    /// What came is not what was expected.
    #[error("{address}: the SHA-256 checksum is {found}, not {expected}. Nothing was kept")]
    Checksum {
        address: String,
        expected: String,
        found: String,
    },

    /// A download could not be stored.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },

    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] mashair_core::Cancelled),
}

fn through(proxy: &Option<String>) -> String {
    let describe = |variable| format!(" (through the proxy in {variable})");
    proxy.as_ref().map(describe).unwrap_or_default()
}

fn reason(status: u16) -> &'static str {
    let status = ureq::http::StatusCode::from_u16(status).ok();
    let reason = status.and_then(|status| status.canonical_reason());
    reason.unwrap_or("(an unknown status)")
}
