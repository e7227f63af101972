//! From what the user typed to the reader of the right format.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use same_file::Handle;

use super::delimited::Delimited;
use super::joined::{Joined, Part};
use super::json::{Json, json_start};
use super::window::{Stream, Window};
use super::{Opened, RowReader, arff, chat, folder, opinions};
use crate::catalogue::SAMPLE;
use crate::{
    Catalogue, CatalogueEntry, Error, Format, Note, Place, ReadOptions, Result, Supply, data_folder,
};

pub(super) fn open(source: &Path, options: &ReadOptions) -> Result<RowReader> {
    let open_one = |input: &Path| {
        let (stream, place, options) = bytes(source, options)?;
        let opened = open_stream(stream, place.clone(), &options)?;
        RowReader::new(opened, place, vec![input.into()], &options)
    };
    if source == Path::new("-") {
        // Where the system has this path, it leads to the file behind `< tweets.csv`.
        return open_one(Path::new("/dev/stdin"));
    }
    let place = Place::of(source);
    let exists = source.try_exists().map_err(|error| place.io(error))?;
    let dataset = Catalogue::builtin().get(&source.to_string_lossy());
    // Inside the data folder, `msac` is also the folder that holds that data set.
    let is_own_folder = |dataset: &CatalogueEntry| {
        let mut paths = dataset.files.iter().map(|file| Path::new(&file.path));
        paths.any(|path| path.starts_with(source) && path.exists())
    };
    match dataset {
        Some(dataset) if !exists => dataset.open(&data_folder(), options),
        Some(dataset) if is_own_folder(dataset) => dataset.open(Path::new("."), options),
        _ if !exists => Err(Error::NotFound { place }),
        _ if source.is_dir() => {
            let classes = folder::open(source, options)?;
            RowReader::new(classes, place, vec![source.into()], options)
        }
        _ => open_one(source),
    }
}

impl CatalogueEntry {
    /// Opens the copy under `folder`. What `options` leaves unset comes from the layout.
    pub fn open(&self, folder: &Path, options: &ReadOptions) -> Result<RowReader> {
        let mut options = self.layout.complete(options);
        options.live = false;
        let mut reader = if self.supply == Supply::Embedded {
            RowReader::from_reader(SAMPLE, &self.name, &options)?
        } else {
            let (paths, place) = (self.paths(folder), Place::named(&self.name));
            if let Some(missing) = paths.iter().find(|path| !path.is_file()) {
                let (place, name) = (Place::of(missing), self.name.clone());
                return Err(match self.supply {
                    Supply::Download => Error::NotInstalled { place, name },
                    _ => Error::NotSupplied { place, name },
                });
            }
            let parts = paths.iter().cloned().map(Part::unlabelled).collect();
            let joined = Joined::open(parts, self.layout.filter.as_ref(), &place, &options)?;
            RowReader::new(joined, place, paths, &options)?
        };
        let note = |caution| Note::Dataset(format!("{}: {caution}", self.name));
        reader.notes.extend(self.caution.as_ref().map(note));
        Ok(reader)
    }
}

/// Whether a standard stream is redirected to a file, and is not a pipe or a terminal.
pub(crate) fn is_file(handle: io::Result<Handle>) -> bool {
    handle.is_ok_and(|handle| handle.as_file().metadata().is_ok_and(|file| file.is_file()))
}

/// The bytes of a path or of `-`, with the options for them: a file is never live.
pub(super) fn bytes(path: &Path, options: &ReadOptions) -> Result<(Stream, Place, ReadOptions)> {
    let mut options = options.clone();
    if path == Path::new("-") {
        options.live &= !is_file(Handle::stdin());
        let place = Place::named("standard input");
        return Ok((Box::new(io::stdin()), place, options));
    }
    options.live &= !path.is_file();
    let file = File::open(path).map_err(|error| Place::of(path).io(error))?;
    Ok((Box::new(file), Place::of(path), options))
}

/// Whether a file that starts with `head` is a zip archive or an old Office file.
pub(super) fn is_workbook(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03") || head.starts_with(b"\xd0\xcf\x11")
}

pub(super) fn open_stream(
    mut stream: Stream,
    place: Place,
    options: &ReadOptions,
) -> Result<Opened> {
    let mut head = Vec::new();
    let read = stream.by_ref().take(3).read_to_end(&mut head);
    read.map_err(|error| place.io(error))?;
    if head.starts_with(b"\x1f\x8b") {
        let problem = "this is compressed with gzip: unpack it, or pipe it in with `gzip -dc`";
        return Err(place.malformed(problem));
    }
    let is_workbook = is_workbook(&head) || options.format == Some(Format::Xlsx);
    let stream = Box::new(Cursor::new(head).chain(stream));
    if is_workbook {
        #[cfg(feature = "xlsx")]
        return super::workbook::read(stream, &place, options);
        #[cfg(not(feature = "xlsx"))]
        return Err(Error::XlsxDisabled { place });
    }

    let mut options = options.clone();
    options.format = options.format.or_else(|| Format::from_path(&place.name));
    let window = Window::new(stream, place, &options)?;
    let text = window.view().text;
    match options.format {
        Some(Format::Json | Format::JsonLines) => Json::open(window),
        Some(Format::Arff) => arff::open(window),
        None if json_start(text).is_some() => Json::open(window),
        None if arff::is_arff(text) => arff::open(window),
        None if chat::is_chat(text) => chat::read(window),
        None if opinions::is_semeval(text) => opinions::semeval(window),
        None if opinions::is_triplets(text) => opinions::triplets(window),
        _ => Delimited::open(window, &options),
    }
}
