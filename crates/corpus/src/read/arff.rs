//! Weka's ARFF: declared attributes, then one row a line.

use super::Opened;
use super::window::Window;
use crate::names::UniqueNames;
use crate::{Result, Row, limits};

/// Whether `text` starts as ARFF does.
pub(super) fn is_arff(text: &str) -> bool {
    let first = text.split(['\n', '\r']).find(|line| !is_empty(line));
    first.is_some_and(|line| keyword(line).0 == "@relation")
}

fn is_empty(line: &str) -> bool {
    matches!(line.trim_start().chars().next(), None | Some('%'))
}

fn keyword(line: &str) -> (String, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '%']).unwrap_or(line.len()));
    (word.to_ascii_lowercase(), rest.trim_start())
}

pub(super) fn open(mut window: Window) -> Result<Opened> {
    window.settle()?;
    let (mut columns, mut class, mut names) = (Vec::new(), None, UniqueNames::default());
    let place = window.place.clone();
    while let Some((number, line)) = window.next_line()? {
        let (place, (word, rest)) = (place.at(number), keyword(line));
        match word.as_str() {
            "" | "@relation" => {}
            "@attribute" if columns.len() == limits::COLUMNS => {
                return Err(place.too_many_columns());
            }
            "@attribute" => {
                let (name, kind) = value(rest, true).map_err(|why| place.malformed(why))?;
                // Weka's convention for the class: the last attribute, if it lists its values.
                class = kind.trim_start().starts_with('{').then_some(columns.len());
                columns.push(names.claim(&name));
            }
            "@data" if !columns.is_empty() => {
                let (width, labels) = (columns.len(), Vec::from_iter(class));
                let arff = Opened::new(columns, move |row: &mut Row| read(&mut window, width, row));
                return Ok(Opened { labels, ..arff });
            }
            _ => return Err(place.malformed("expected an @attribute line, or @data after them")),
        }
    }
    Err(place.malformed("the ARFF file has no @data line"))
}

/// The value at the start of `text`, and what follows it.
fn value(text: &str, ends_at_space: bool) -> Result<(String, &str), &'static str> {
    let mut chars = text.chars();
    let Some(quote) = chars.next().filter(|c| matches!(c, '\'' | '"')) else {
        let ends = |c| matches!(c, ',' | '\t' | '%' | '{') || ends_at_space && c == ' ';
        let (value, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        let value = Some(value.trim()).filter(|&value| value != "?");
        return Ok((value.unwrap_or("").to_owned(), rest));
    };
    let mut value = String::new();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('n') => value.push('\n'),
                Some('r') => value.push('\r'),
                Some('t') => value.push('\t'),
                Some(plain @ ('\'' | '"' | '\\' | '%')) => value.push(plain),
                other => value.extend(['\\'].into_iter().chain(other)),
            },
            _ if c != quote => value.push(c),
            _ if chars.as_str().starts_with(|c: char| !" \t,%{".contains(c)) => {
                return Err("text follows a closing quote: write a quote inside a value as \\'");
            }
            _ => return Ok((value, chars.as_str())),
        }
    }
    Err("a quote is not closed")
}

/// The values of a row, up to its comment or its weight.
fn values(line: &str, ends_at_space: bool) -> Result<Vec<String>, &'static str> {
    let (mut values, mut rest) = (Vec::new(), line.trim_start());
    if rest.starts_with('{') {
        return Err("sparse ARFF holds word counts, not texts: give the file it was made from");
    }
    while !is_empty(rest) && !rest.starts_with('{') {
        let (next, after) = value(rest, ends_at_space)?;
        values.push(next);
        let after = after.trim_start();
        rest = after.strip_prefix(',').unwrap_or(after).trim_start();
    }
    Ok(values)
}

fn read(window: &mut Window, expected: usize, row: &mut Row) -> Result<bool> {
    while let Some((number, line)) = window.next_line()? {
        if is_empty(line) {
            continue;
        }
        // Weka also splits at spaces, but files made by hand have texts without quotes.
        let cells = match values(line, true) {
            Ok(cells) if cells.len() == expected => Ok(cells),
            _ => values(line, false),
        };
        let place = window.place.at(number);
        *row = Row::on_line(number, cells.map_err(|why| place.malformed(why))?);
        let found = row.cells.len();
        if found != expected {
            let problem = format!("the row has {found} values for {expected} attributes");
            return Err(place.malformed(problem));
        }
        return Ok(true);
    }
    Ok(false)
}
