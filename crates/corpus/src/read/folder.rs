//! A folder of classes: each file is one with a text a row, and each subfolder one with a text a file.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use arabic_text::spelling::fold;

use super::Opened;
use super::joined::{Joined, Part};
use super::source::is_workbook;
use crate::label::polarity;
use crate::{Error, Note, Place, ReadOptions, Result};

/// Files that people and systems leave beside data, by folded stem.
const NOT_DATA: [&str; 5] = ["readme", "license", "licence", "desktop", "thumbs"];

pub(super) fn open(folder: &Path, options: &ReadOptions) -> Result<Opened> {
    let (mut parts, mut skipped) = (Vec::new(), Vec::new());
    for entry in entries(folder, &mut skipped)? {
        let is_folder = entry.is_dir();
        let (name, files) = match is_folder {
            true => (entry.file_name(), entries(&entry, &mut skipped)?),
            false => (entry.file_stem(), vec![entry.clone()]),
        };
        let class = name.map(|name| class_of(&name.to_string_lossy(), options));
        parts.extend(files.into_iter().map(|path| Part {
            path,
            class: class.clone(),
            is_document: is_folder,
        }));
    }
    let (mut has_utf8, mut files) = (false, Vec::new());
    for Part { path, .. } in &parts {
        let name = path.strip_prefix(folder).unwrap_or(path);
        match is_utf8(path) {
            Some(false) => files.push(name.display().to_string()),
            other => has_utf8 |= other.is_some(),
        }
    }
    let place = Place::of(folder);
    if has_utf8 && !files.is_empty() {
        return Err(Error::MixedEncodings { place, files });
    }
    let mut joined = Joined::open(parts, None, &place, options)?;
    let skipped = (!skipped.is_empty()).then_some(Note::SkippedFiles(skipped));
    joined.notes.extend(skipped);
    Ok(joined)
}

/// Whether the file starts as UTF-8; `None` if its encoding cannot matter or is marked.
fn is_utf8(path: &Path) -> Option<bool> {
    let (file, mut head) = (File::open(path).ok()?, Vec::new());
    file.take(1 << 16).read_to_end(&mut head).ok()?;
    let is_marked = is_workbook(&head) || encoding_rs::Encoding::for_bom(&head).is_some();
    let is_damaged = str::from_utf8(&head).is_err_and(|error| error.error_len().is_some());
    (!is_marked && !head.is_ascii()).then_some(!is_damaged)
}

/// The label that a file or folder called `name` gives: `train_neg` is negative.
fn class_of(name: &str, options: &ReadOptions) -> String {
    let words = Vec::from_iter(name.split(|c: char| !c.is_alphabetic()).map(fold));
    let side = |run: &[String]| polarity(&run.join(" "));
    let sides = |length| Vec::from_iter(words.windows(length).filter_map(side));
    let negates = |word: &String| ["no", "non", "not", "غير"].contains(&word.as_str());
    match (sides(2).as_slice(), sides(1).as_slice()) {
        _ if options.label_map.get(name).is_some() || words.iter().any(negates) => name.to_owned(),
        ([side, ..], [_]) | ([], [side]) => (*side).to_owned(),
        _ => name.to_owned(),
    }
}

/// The entries of `folder` that may be data, sorted. The visible others go to `skipped`.
fn entries(folder: &Path, skipped: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let (mut paths, place) = (Vec::new(), Place::of(folder));
    for entry in fs::read_dir(folder).map_err(|error| place.io(error))? {
        let entry = entry.map_err(|error| place.io(error))?;
        let path = entry.path();
        let stem = fold(&path.file_stem().unwrap_or_default().to_string_lossy());
        // `~$` starts the lock file of a workbook that is open.
        let is_hidden = stem.starts_with('.') || stem.starts_with("~$") || stem == "__macosx";
        if NOT_DATA.contains(&stem.as_str()) {
            skipped.push(entry.file_name().to_string_lossy().into_owned());
        } else if !is_hidden {
            paths.push(path);
        }
    }
    paths.sort_unstable();
    Ok(paths)
}
