//! Which proxy an address goes through.
//!
//! ureq's own rule sends this machine's traffic to the proxy, takes one proxy for every scheme, and
//! goes direct when a variable is mistyped. Each would send text where the user did not mean it to go.

use std::net::IpAddr;

use ureq::Proxy;
use ureq::http::Uri;

use crate::{Error, Result};

/// The proxy for `uri` and the variable that names it, by curl's conventions.
pub(crate) fn for_address(
    uri: &Uri,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<(String, Proxy)>> {
    let variable = |name: &str| {
        [name.to_owned(), name.to_uppercase()]
            .into_iter()
            .find_map(|name| {
                let value = environment(&name).filter(|value| !value.trim().is_empty())?;
                Some((name, value))
            })
    };
    let host = uri.host().unwrap_or_default().to_ascii_lowercase();
    let host = host.trim_matches(['[', ']', '.']);
    let excepted = variable("no_proxy").map_or(String::new(), |(_, list)| list.to_lowercase());
    let mut excepted =
        excepted
            .split([',', ' '])
            .chain(["localhost", "127.0.0.0/8", "::1", "0.0.0.0"]);
    if excepted.any(|entry| covers(entry, host, uri.port_u16())) {
        return Ok(None);
    }
    let own = format!("{}_proxy", uri.scheme_str().unwrap_or_default());
    let Some((variable, address)) = variable(&own).or_else(|| variable("all_proxy")) else {
        return Ok(None);
    };
    // Behind a SOCKS proxy there is often no name server, so the proxy looks the host up.
    match Proxy::new(&address.trim().replacen("socks5://", "socks5h://", 1)) {
        Ok(proxy) => Ok(Some((variable, proxy))),
        Err(_) => Err(Error::Proxy { variable }),
    }
}

/// Whether an entry of `NO_PROXY` covers a host: as `*`, its domain, or its network.
fn covers(entry: &str, host: &str, port: Option<u16>) -> bool {
    if let Some((network, bits)) = entry.split_once('/') {
        let shared = match (network.parse(), host.parse()) {
            (Ok(IpAddr::V4(a)), Ok(IpAddr::V4(b))) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
            (Ok(IpAddr::V6(a)), Ok(IpAddr::V6(b))) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
            _ => return false,
        };
        return bits.parse().is_ok_and(|bits: u32| shared >= bits);
    }
    let without_port = port.and_then(|port| entry.strip_suffix(&format!(":{port}")));
    let domain = without_port
        .unwrap_or(entry)
        .trim_matches(['*', '.', '[', ']']);
    let prefix = host.strip_suffix(domain).filter(|_| !domain.is_empty());
    entry == "*" || prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(address: &str, variables: &[(&str, &str)]) -> Result<Option<String>> {
        let environment = |name: &str| {
            let found = variables.iter().find(|(own, _)| *own == name);
            found.map(|(_, value)| (*value).to_owned())
        };
        Ok(for_address(&address.parse().unwrap(), environment)?.map(|(variable, _)| variable))
    }

    #[test]
    fn the_scheme_picks_the_proxy_and_exceptions_go_direct() {
        let variables = [
            ("HTTPS_PROXY", "proxy.test:3128"),
            ("http_proxy", ""),
            ("all_proxy", "socks5://proxy.test"),
            ("NO_PROXY", "Corp.test, .inside.test,10.0.0.0/8,gpu:8000,"),
        ];
        for (address, expected) in [
            ("https://hub.test", Some("HTTPS_PROXY")),
            ("http://hub.test", Some("all_proxy")),
            ("http://notcorp.test", Some("all_proxy")),
            ("http://11.0.0.1", Some("all_proxy")),
            ("http://gpu:9000", Some("all_proxy")),
            ("http://gpu:8000", None),
            ("https://chat.corp.test", None),
            ("http://inside.test", None),
            ("http://10.1.2.3", None),
            ("http://LOCALHOST:11434/v1", None),
            ("http://127.0.0.2", None),
            ("http://[::1]:8080", None),
        ] {
            assert_eq!(
                chosen(address, &variables).unwrap().as_deref(),
                expected,
                "{address}"
            );
        }
    }

    #[test]
    fn a_mistyped_proxy_is_an_error_and_not_a_way_round_it() {
        let error = chosen(
            "https://hub.test",
            &[("ALL_PROXY", "sock5://me:secret@proxy.test")],
        );
        let message = error.unwrap_err().to_string();
        assert!(message.contains("ALL_PROXY") && !message.contains("secret"));
    }
}
