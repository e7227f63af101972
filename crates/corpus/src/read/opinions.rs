//! Corpora that mark each opinion in a text: SemEval's XML, and aspect-sentiment triplets.

use mashair_core::Interner;
use roxmltree::{Document, Node};

use super::Opened;
use super::window::Window;
use crate::{Result, Row, normalize_label};

pub(super) fn is_semeval(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(200)];
    start.trim_start().starts_with('<') && start.contains("<Reviews")
}

/// A row a sentence.
pub(super) fn semeval(mut window: Window) -> Result<Opened> {
    window.take_in_all()?;
    let text = window.view().text;
    let document = Document::parse(text).map_err(|error| window.place.malformed(error))?;
    let (mut rows, mut line, mut counted) = (Vec::new(), 1, 0);
    for sentence in named(document.root(), "sentence") {
        let start = sentence.range().start;
        line += window.count_lines(&text[std::mem::replace(&mut counted, start)..start]);
        let review = sentence.ancestors().find_map(|node| node.attribute("rid"));
        let text = named(sentence, "text").find_map(|node| node.text());
        let all =
            |name| named(sentence, "Opinion").map(move |node| node.attribute(name).unwrap_or(""));
        let opinions = all("category").zip(all("polarity"));
        let opinions = Vec::from_iter(opinions.map(|(topic, side)| format!("{topic}:{side}")));
        let topics = Interner::from_iter(opinions.iter().map(String::as_str));
        let cells = [
            review.unwrap_or(""),
            text.unwrap_or(""),
            &Vec::from_iter(topics.words().iter()).join(";"),
            &opinions.join(";"),
            &agreed(all("polarity")),
        ];
        rows.push(Row::on_line(line, cells));
    }
    let columns = ["review", "text", "topics", "opinions", "label"];
    Ok(Opened::loaded(&columns, rows))
}

fn named<'a>(parent: Node<'a, 'a>, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent
        .descendants()
        .filter(move |node| node.has_tag_name(name))
}

pub(super) fn is_triplets(text: &str) -> bool {
    text.lines().next().unwrap_or("").contains("####[([")
}

/// Lines such as `the text####[([0], [1, 2], 'POS')]`.
pub(super) fn triplets(mut window: Window) -> Result<Opened> {
    window.settle()?;
    let mut rows = Vec::new();
    while let Some((number, line)) = window.next_line()? {
        if line.trim().is_empty() {
            continue;
        }
        let Some((text, triplets)) = line.rsplit_once("####") else {
            let place = window.place.at(number);
            return Err(place.malformed("expected a text, #### and its triplets"));
        };
        let label = agreed(triplets.split('\'').skip(1).step_by(2));
        rows.push(Row::on_line(number, [text, triplets, &label]));
    }
    Ok(Opened::loaded(&["text", "triplets", "label"], rows))
}

/// The polarity that all opinions have, or nothing.
fn agreed<'a>(mut polarities: impl Iterator<Item = &'a str>) -> String {
    let first = polarities.next().unwrap_or("");
    let agreed = polarities.all(|other| other == first).then_some(first);
    agreed.and_then(normalize_label).unwrap_or_default()
}
