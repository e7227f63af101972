//! Sending a request: certificates, the proxy, redirects and the body.

use std::io::{self, Read};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use mashair_core::{Progress, progress};
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::retry::with_retries;
use crate::{Error, Request, Response, Result, proxy};

const CONNECTING_TIME: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;
/// Far above any answer that is held in memory, and it stops a server that never ends.
const MOST_BYTES_IN_MEMORY: u64 = 256 << 20;

/// One for the program, so that certificates are read once and connections are reused.
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let system = rustls_native_certs::load_native_certs().certs;
    let roots = match system.as_slice() {
        [] => RootCerts::WebPki,
        roots => (roots
            .iter()
            .map(|root| Certificate::from_der(root).to_owned()))
        .into(),
    };
    #[allow(
        deprecated,
        reason = "ring is not post-quantum, but compiles in seconds"
    )]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(roots);
    Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(cryptography).build())
        .user_agent(concat!("mashair/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(CONNECTING_TIME))
        .timeout_connect(Some(CONNECTING_TIME))
        .http_status_as_error(false)
        .max_redirects(0)
        .build()
        .into()
});

/// Sends requests, from any number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Client {
    patience: Duration,
    pub(crate) first_pause: Duration,
}

impl Default for Client {
    fn default() -> Self {
        Self::new()
    }
}

impl Client {
    /// A client that gives up on a server after 30 seconds of silence.
    pub fn new() -> Self {
        Self {
            patience: Duration::from_secs(30),
            first_pause: Duration::from_millis(500),
        }
    }

    /// Sets how long a server may stay silent. A slow download that keeps coming has no limit.
    #[must_use]
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Sets the pause before the first retry. Each later one is twice as long.
    #[must_use]
    pub fn first_pause(self, first_pause: Duration) -> Self {
        Self {
            first_pause,
            ..self
        }
    }

    /// Sends `request`, again if need be, and returns the last answer, whatever its status.
    pub fn send(&self, request: &Request, progress: Progress) -> Result<Response> {
        with_retries(self.first_pause, progress, || {
            let (mut response, body) = self.open(request)?;
            body.read(MOST_BYTES_IN_MEMORY, progress, |bytes| {
                response.body.extend_from_slice(bytes);
                Ok(())
            })?;
            Ok(response)
        })
    }

    /// Follows redirects as far as the head of the answer.
    pub(crate) fn open(&self, first: &Request) -> Result<(Response, Body)> {
        let (address, mut request) = (first.shown_address(), first.clone());
        let mut headers = Vec::new();
        while headers.len() <= MOST_REDIRECTS {
            let proxy = proxy::for_address(&request.uri()?, |name| std::env::var(name).ok())?;
            let (variable, proxy) = proxy.unzip();
            let route = Route {
                address: request.shown_address(),
                proxy: variable,
            };
            let configured = AGENT
                .configure_request(request.to_http()?)
                .proxy(proxy)
                .timeout_per_read(Some(self.patience))
                .timeout_per_write(Some(self.patience));
            let answer = AGENT.run(configured.build());
            let (head, body) = answer
                .map_err(|error| route.broke(error.into_io()))?
                .into_parts();
            let location = head.headers.get("location").and_then(|to| to.to_str().ok());
            let location =
                location.filter(|_| head.status.is_redirection() && request.follows_redirects());
            let next = location.map(|to| request.redirected(to)).transpose()?;
            headers.push(head.headers);
            let Some(next) = next else {
                let response = Response {
                    address,
                    status: head.status.as_u16(),
                    headers,
                    body: Vec::new(),
                };
                return Ok((response, Body { body, route }));
            };
            request = next;
        }
        Err(Error::Redirect { address })
    }
}

/// Where a request went, for its errors.
struct Route {
    address: String,
    proxy: Option<String>,
}

impl Route {
    fn broke(&self, cause: io::Error) -> Error {
        Error::Connection {
            address: self.address.clone(),
            proxy: self.proxy.clone(),
            cause,
        }
    }
}

/// The rest of an answer, still on its way.
pub(crate) struct Body {
    body: ureq::Body,
    route: Route,
}

impl Body {
    /// Hands the body to `take`, piece by piece.
    pub(crate) fn read(
        self,
        limit: u64,
        progress: Progress,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Self { body, route } = self;
        let promised = body
            .content_length()
            .map_or(f64::INFINITY, |bytes| bytes as f64);
        let (mut reader, mut buffer, mut total) = (body.into_reader(), vec![0; 1 << 16], 0);
        loop {
            let length = reader
                .read(&mut buffer)
                .map_err(|cause| route.broke(cause))?;
            if length == 0 {
                return Ok(());
            }
            total += length as u64;
            if total > limit {
                let address = route.address;
                return Err(Error::TooLarge { address, limit });
            }
            take(&buffer[..length])?;
            progress::report(progress, total as f64 / promised)?;
        }
    }
}
