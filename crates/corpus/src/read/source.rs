//! From what the user typed to the reader of the right format.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use super::arff::{Arff, is_arff};
use super::delimited::Delimited;
use super::joined::{Joined, Part};
use super::json::{Json, is_json};
use super::window::{Stream, Window};
use super::{Records, RowReader, opinions};
use crate::catalogue::SAMPLE;
use crate::{
    Catalogue, CatalogueEntry, Error, Format, Note, Place, ReadOptions, Result, Supply, data_folder,
};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const OLD_OFFICE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

pub(super) fn open(source: &Path, options: &ReadOptions) -> Result<RowReader> {
    if source == Path::new("-") {
        let mut reader = RowReader::from_reader(io::stdin(), "standard input", options)?;
        // Where the system has this path, it leads to the file behind `< tweets.csv`.
        std::sync::Arc::make_mut(&mut reader.schema)
            .inputs
            .push("/dev/stdin".into());
        return Ok(reader);
    }
    let place = Place::of(source);
    let exists = source.try_exists().map_err(|error| place.io(error))?;
    let dataset = source
        .to_str()
        .and_then(|name| Catalogue::builtin().get(name));
    // Inside the data folder, `msac` is also the folder that holds that data set.
    let is_own_folder = |dataset: &CatalogueEntry| {
        let mut paths = dataset.files.iter().map(|file| Path::new(&file.path));
        paths.any(|path| path.starts_with(source) && path.exists())
    };
    match dataset {
        Some(dataset) if !exists => dataset.open(&data_folder(), options),
        Some(dataset) if is_own_folder(dataset) => dataset.open(Path::new("."), options),
        _ if !exists => Err(Error::NotFound { place }),
        _ if source.is_dir() => RowReader::new(
            Box::new(Joined::folder(source, options)?),
            place,
            vec![source.into()],
            options,
        ),
        _ => RowReader::new(
            open_file(source, options)?,
            place,
            vec![source.into()],
            options,
        ),
    }
}

impl CatalogueEntry {
    /// Opens the copy under `folder`. What `options` leaves unset comes from the layout.
    pub fn open(&self, folder: &Path, options: &ReadOptions) -> Result<RowReader> {
        let options = self.layout.complete(options);
        let mut reader = if self.supply == Supply::Embedded {
            RowReader::from_reader(SAMPLE, &self.name, &options)?
        } else {
            let paths = self.paths(folder);
            if let Some(missing) = paths.iter().find(|path| !path.is_file()) {
                return Err(self.missing(missing));
            }
            let parts = paths.iter().cloned().map(Part::plain).collect();
            let place = Place::named(&self.name);
            let joined = Joined::new(parts, self.layout.filter.as_ref(), &place, &options)?;
            RowReader::new(Box::new(joined), place, paths, &options)?
        };
        reader.notes.extend(
            self.caution
                .iter()
                .map(|caution| Note::Dataset(format!("{}: {caution}", self.name))),
        );
        Ok(reader)
    }
}

pub(super) fn file_stream(path: &Path) -> Result<Stream> {
    Ok(Box::new(
        File::open(path).map_err(|error| Place::of(path).io(error))?,
    ))
}

pub(super) fn open_file(path: &Path, options: &ReadOptions) -> Result<Box<dyn Records>> {
    open_stream(file_stream(path)?, Place::of(path), options)
}

pub(super) fn open_stream(
    mut stream: Stream,
    place: Place,
    options: &ReadOptions,
) -> Result<Box<dyn Records>> {
    let mut magic = Vec::new();
    stream
        .by_ref()
        .take(4)
        .read_to_end(&mut magic)
        .map_err(|error| place.io(error))?;
    if magic == OLD_OFFICE_MAGIC {
        return Err(place.malformed(
            "this is an old .xls workbook, or one with a password: save it as plain .xlsx",
        ));
    }
    if magic.starts_with(GZIP_MAGIC) {
        return Err(place
            .malformed("this is compressed with gzip: unpack it, or pipe it in with `gzip -dc`"));
    }
    let is_workbook = magic == ZIP_MAGIC || options.format == Some(Format::Xlsx);
    let stream = Box::new(Cursor::new(magic).chain(stream));
    if is_workbook {
        #[cfg(feature = "xlsx")]
        return Ok(Box::new(super::xlsx::Sheet::open(stream, &place, options)?));
        #[cfg(not(feature = "xlsx"))]
        return Err(Error::XlsxDisabled { place });
    }

    let format = options.format.or_else(|| Format::from_path(&place.name));
    let window = Window::new(stream, place, options.encoding.as_deref())?;
    let text = window.view().text;
    Ok(match format {
        Some(Format::Json | Format::JsonLines) => Box::new(Json::open(window)?),
        Some(Format::Arff) => Box::new(Arff::open(window)?),
        None if is_json(text) => Box::new(Json::open(window)?),
        None if is_arff(text) => Box::new(Arff::open(window)?),
        None if opinions::is_semeval(text) => Box::new(opinions::semeval(window)?),
        None if opinions::is_triplets(text) => Box::new(opinions::triplets(window)?),
        _ => Box::new(Delimited::open(window, format, options)?),
    })
}
