//! What a server answered.

use ureq::http::HeaderMap;

use crate::{Error, Result};

/// A whole answer, with any status.
#[derive(Clone, Debug)]
pub struct Response {
    pub(crate) address: String,
    pub(crate) status: u16,
    /// Those of each redirect, and last those of the answer.
    pub(crate) headers: Vec<HeaderMap>,
    pub(crate) body: Vec<u8>,
}

impl Response {
    /// The status, such as 200.
    pub fn status(&self) -> u16 {
        self.status
    }

    /// A header of the answer, or else of the latest redirect that has it: model hubs describe a
    /// file in the redirect to it.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut latest_first = self.headers.iter().rev();
        latest_first
            .find_map(|headers| headers.get(name))?
            .to_str()
            .ok()
    }

    /// The body.
    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// This answer if its status is 2xx, and otherwise [`Error::Status`].
    pub fn success(self) -> Result<Self> {
        let (address, status) = (self.address.clone(), self.status);
        self.is_success()
            .then_some(self)
            .ok_or(Error::Status { address, status })
    }

    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}
