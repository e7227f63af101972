//! Web and e-mail addresses.

use crate::chars::{Class, class, first_class};

const PREFIXES: [&str; 4] = ["https://", "http://", "ftp://", "www."];
/// Endings that make a bare name an address. Others need a path, since `ok.bye` is two words.
const DOMAINS: [&str; 6] = ["com", "net", "org", "gov", "edu", "info"];
/// How far to look for the end of a host name. The bound keeps `a.a.a.a…` linear.
const LONGEST_HOST: usize = 80;

/// The length of the `https://` or the like that `text` starts with.
#[inline]
pub(crate) fn prefix_length(text: &[u8]) -> Option<usize> {
    if !matches!(text.first()? | 0x20, b'h' | b'f' | b'w') {
        return None;
    }
    let starts_with = |prefix: &&str| {
        text.get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    PREFIXES.into_iter().find(starts_with).map(str::len)
}

/// The length of the address that `text` starts with.
pub(crate) fn length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    if !bytes.first()?.is_ascii_alphanumeric() {
        return None;
    }
    let head = match prefix_length(bytes) {
        Some(length) => length,
        None => match host_length(text)? {
            host if bytes.get(host) == Some(&b'/') => host,
            host => return Some(host),
        },
    };
    let is_part = |&&byte: &&u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'<' | b'>');
    let mut end = head + bytes[head..].iter().take_while(is_part).count();
    // The digit of a keycap belongs to the emoji.
    end -= usize::from(end > head && super::emoji::length(&text[end - 1..]).is_some());
    // Arabic after a slash is a path; anywhere else it is the next word, typed with no space.
    if matches!(bytes[end - 1], b'/' | b'=') && first_class(&text[end..]) == Class::Arabic {
        let is_end = |c: char| {
            !c.is_ascii_graphic() && matches!(class(c), Class::Space | Class::Emoji | Class::Other)
        };
        end += text[end..].find(is_end).unwrap_or(text.len() - end);
    }
    let path =
        text[head..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '(', ')', ']', '\'']);
    Some(head + path.len())
}

/// The length of a bare `example.com`, `t.co` before a path, or `name@example.org`.
fn host_length(text: &str) -> Option<usize> {
    let is_part = |byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_' | b'+' | b'@')
    };
    let length = text.bytes().take(LONGEST_HOST).take_while(is_part).count();
    let host = text[..length].trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let dot = host.bytes().rposition(|byte| byte == b'.')?;
    let (name, ending) = (&host[..dot], &host[dot + 1..]);
    let is_address = name.contains('@')
        || text[host.len()..].starts_with('/')
        || host
            .split('.')
            .skip(1)
            .any(|label| DOMAINS.iter().any(|d| d.eq_ignore_ascii_case(label)));
    let is_ending = ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_address && is_ending && !name.ends_with('.') && !name.contains("..")).then_some(host.len())
}
