//! WhatsApp's exported chats. A message starts with `31/03/2024, 22:10 - Name: ` on Android and
//! `[31/03/2024, 22:10:05] Name: ` on iOS, with the date as the phone's language writes it.

use arabic_text::spelling::{fold, is_invisible, trim};

use super::Opened;
use super::layouts::KNOWN;
use super::window::Window;
use crate::{Lines, Note, Result, Row};

const LEFT_TO_RIGHT_MARK: char = '\u{200e}';

pub(super) fn is_chat(text: &str) -> bool {
    let mut lines = text.trim_start().lines().take(50).map(stamped).peekable();
    lines.peek().is_some_and(Option::is_some)
        && lines.flatten().any(|(_, rest)| rest.contains(": "))
}

/// The time that starts `line`, in ASCII digits, and what follows it.
fn stamped(line: &str) -> Option<(String, &str)> {
    let line = line.trim_start_matches(is_invisible);
    let (stamp, rest) = match line.strip_prefix('[') {
        Some(ios) => ios.split_once("] ")?,
        None => line.split_once(" - ")?,
    };
    let stamp = fold(Some(stamp).filter(|stamp| stamp.len() < 100)?).replace([',', '،'], " ");
    let has_numbers = |word: &str, marks: &[char], counts: &[usize]| {
        let is_number = |part: &str| part.parse::<u16>().is_ok();
        counts.contains(&word.split(marks).count()) && word.split(marks).all(is_number)
    };
    let mut words = Vec::from_iter(stamp.split_whitespace());
    let mut take = |marks, counts| {
        words
            .extract_if(.., |word| has_numbers(word, marks, counts))
            .next()
    };
    let (date, time) = (take(&['/', '.', '-'], &[3])?, take(&[':', '.'], &[2, 3])?);
    let half = match words.concat().replace('.', "").as_str() {
        "am" | "ص" => " AM",
        "pm" | "م" => " PM",
        other if other.len() <= 4 => "",
        _ => return None,
    };
    Some((format!("{date} {}{half}", time.replace('.', ":")), rest))
}

/// What the sender wrote of `message`, which is nothing for a picture or a deleted message.
fn written(message: &str) -> &str {
    let (first, caption) = message.split_once('\n').unwrap_or((message, ""));
    let (shown, mut attachments) = (trim(first), KNOWN.chat_attachments.iter());
    let is_own = first.starts_with(LEFT_TO_RIGHT_MARK)
        || shown.starts_with('<') && shown.ends_with('>')
        || attachments.any(|end| shown.ends_with(end))
        || KNOWN.chat_placeholders.iter().any(|own| own == shown);
    let text = trim(if is_own { caption } else { message });
    let mut suffixes = KNOWN.chat_suffixes.iter();
    let unedited = suffixes.find_map(|end| text.strip_suffix(end));
    unedited.map_or(text, trim)
}

/// A row a message.
pub(super) fn read(mut window: Window) -> Result<Opened> {
    window.settle()?;
    let mut messages: Vec<(u64, String, String)> = Vec::new();
    while let Some((number, line)) = window.next_line()? {
        match (stamped(line), messages.last_mut()) {
            (Some((time, rest)), _) => messages.push((number, time, rest.to_owned())),
            (None, Some((.., message))) => message.extend(["\n", line]),
            (None, None) => {}
        }
    }
    let (mut rows, mut notices) = (Vec::new(), Lines::default());
    for (line, time, rest) in &messages {
        match rest.split_once(": ") {
            Some((sender, message)) if !sender.contains('\n') => {
                rows.push(Row::on_line(*line, [time, trim(sender), written(message)]))
            }
            _ => notices.push(*line),
        }
    }
    let mut chat = Opened::loaded(&["time", "sender", "text"], rows);
    chat.notes.extend(notices.note(Note::Notices));
    Ok(chat)
}
