//! What to ask a server.

use std::fmt;

use ureq::http::{self, HeaderValue, Method, Uri};

use crate::{Error, Result};

/// A request that can be sent many times. Its `Debug` form shows no header or body.
#[derive(Clone)]
pub struct Request {
    method: Method,
    address: String,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    follows: bool,
}

impl Request {
    fn new(method: Method, address: String) -> Self {
        Self {
            follows: method != Method::POST,
            method,
            address,
            headers: Vec::new(),
            body: Vec::new(),
        }
    }

    /// Asks for what is at `address`, following redirects.
    pub fn get(address: impl Into<String>) -> Self {
        Self::new(Method::GET, address.into())
    }

    /// Asks for the headers alone, following redirects.
    pub fn head(address: impl Into<String>) -> Self {
        Self::new(Method::HEAD, address.into())
    }

    /// Sends JSON to `address`, and nowhere else: a redirect is returned, not followed.
    pub fn post_json(address: impl Into<String>, json: impl Into<Vec<u8>>) -> Self {
        let mut request = Self::new(Method::POST, address.into());
        request.body = json.into();
        request.header("content-type", "application/json")
    }

    /// Adds a header. It does not follow a redirect to another server.
    #[must_use]
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Adds a bearer token, if there is one.
    #[must_use]
    pub fn bearer(self, token: Option<&str>) -> Self {
        match token {
            Some(token) => self.header("authorization", format!("Bearer {token}")),
            None => self,
        }
    }

    /// The address as it may be shown: without a user, a password or a query.
    pub fn shown_address(&self) -> String {
        let address = self.address.split(['?', '#']).next().unwrap_or_default();
        let (scheme, rest) = address.split_at(address.find("://").map_or(0, |at| at + 3));
        let server = rest.split('/').next().unwrap_or_default();
        let host = server.rfind('@').map_or(0, |at| at + 1);
        format!("{scheme}{}", &rest[host..])
    }

    /// Fails unless the SHA-256 checksum that was `found` for its answer is the `expected` one.
    pub fn verify(&self, found: String, expected: &str) -> Result<()> {
        if found.eq_ignore_ascii_case(expected) {
            return Ok(());
        }
        Err(Error::Checksum {
            address: self.shown_address(),
            expected: expected.to_owned(),
            found,
        })
    }

    pub(crate) fn follows_redirects(&self) -> bool {
        self.follows
    }

    pub(crate) fn uri(&self) -> Result<Uri> {
        let is_http = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let uri = self.address.parse().ok().filter(is_http);
        uri.ok_or_else(|| Error::Address {
            address: self.shown_address(),
        })
    }

    /// The request that a redirect to `location` asks for.
    pub(crate) fn redirected(&self, location: &str) -> Result<Self> {
        let from = self.uri()?;
        let scheme = from.scheme_str().unwrap_or_default();
        let server = from.authority().map_or("", |server| server.as_str());
        let folder = from.path().rsplit_once('/').map_or("", |parts| parts.0);
        let mut next = self.clone();
        next.address = match location {
            _ if location.starts_with("//") => format!("{scheme}:{location}"),
            _ if location.starts_with('/') => format!("{scheme}://{server}{location}"),
            _ if location.contains("://") => location.to_owned(),
            _ => format!("{scheme}://{server}{folder}/{location}"),
        };
        let to = next.uri()?;
        if scheme == "https" && to.scheme() != from.scheme() {
            let address = self.shown_address();
            return Err(Error::Redirect { address });
        }
        if to.authority() != from.authority() {
            next.headers.clear();
        }
        Ok(next)
    }

    pub(crate) fn to_http(&self) -> Result<http::Request<&[u8]>> {
        let mut request = http::Request::new(self.body.as_slice());
        *request.method_mut() = self.method.clone();
        *request.uri_mut() = self.uri()?;
        for &(name, ref value) in &self.headers {
            let parsed = (name.parse::<http::HeaderName>().ok()).zip(value.parse().ok());
            let (name, mut value): (_, HeaderValue) = parsed.ok_or(Error::Header { name })?;
            value.set_sensitive(true);
            request.headers_mut().append(name, value);
        }
        Ok(request)
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.shown_address())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redirects_resolve_and_keep_headers_on_one_server_only() {
        let request = Request::get("https://a.test/x/y?q").bearer(Some("key"));
        for (location, address, headers) in [
            ("/z?next=https://b.test", "https://a.test/z", 1),
            ("z", "https://a.test/x/z", 1),
            ("//b.test/z", "https://b.test/z", 0),
            ("https://a.test:8/z", "https://a.test:8/z", 0),
        ] {
            let next = request.redirected(location).unwrap();
            assert_eq!(
                (&*next.shown_address(), next.headers.len()),
                (address, headers)
            );
        }
        assert!(request.redirected("http://a.test/z").is_err());
    }

    #[test]
    fn no_secret_is_shown() {
        let request =
            Request::get("https://me:secret@a.test/m@v?key=secret").bearer(Some("secret\n"));
        assert_eq!(format!("{request:?}"), "GET https://a.test/m@v");
        assert!(!format!("{:?}", request.to_http().unwrap_err()).contains("secret"));
    }
}
