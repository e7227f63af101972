//! The public corpora that can be read by name.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{Error, Quotes, ReadOptions, Result};

pub(crate) const SAMPLE: &[u8] = include_bytes!("../data/sample.csv");

/// Where data sets are kept: `$MASHAIR_DATA`, or else `mashair` in the user's data folder.
pub fn data_folder() -> PathBuf {
    let given = env::var_os("MASHAIR_DATA").filter(|folder| !folder.is_empty());
    let usual = || dirs::data_local_dir().unwrap_or_default().join("mashair");
    given.map_or_else(usual, PathBuf::from)
}

/// The data sets that mashair knows. It describes them; only `sample` comes with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    #[serde(rename = "dataset")]
    datasets: Vec<CatalogueEntry>,
}

impl Catalogue {
    /// The catalogue that is compiled in.
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Catalogue> = LazyLock::new(|| {
            toml::from_str(include_str!("../data/catalogue.toml"))
                .expect("the tests parse the catalogue")
        });
        &BUILTIN
    }

    /// Every data set.
    pub fn datasets(&self) -> &[CatalogueEntry] {
        &self.datasets
    }

    /// The data set with this name or alias, in any case.
    pub fn get(&self, name: &str) -> Option<&CatalogueEntry> {
        let is_name = |own: &String| own.eq_ignore_ascii_case(name);
        let mut datasets = self.datasets.iter();
        datasets.find(|dataset| is_name(&dataset.name) || dataset.aliases.iter().any(is_name))
    }

    /// As [`get`](Self::get), with an error that lists the names.
    pub fn find(&self, name: &str) -> Result<&CatalogueEntry> {
        self.get(name).ok_or_else(|| {
            let names = Vec::from_iter(self.datasets.iter().map(|dataset| dataset.name.as_str()));
            let names = names.join(", ");
            Error::InvalidOption(format!(
                "there is no data set \"{name}\". The data sets are {names}"
            ))
        })
    }
}

/// How a data set reaches the user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Supply {
    /// It is fetched from its repository.
    #[default]
    Download,
    /// The user puts a copy in the data folder.
    User,
    /// It is compiled in.
    Embedded,
}

/// One corpus: where it comes from, who made it and how to read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CatalogueEntry {
    /// The name to read it by.
    pub name: String,
    /// Other names for it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// What it holds, in one line.
    pub description: String,
    /// Who collected and labelled it.
    pub credit: String,
    /// Its terms of use.
    pub licence: String,
    /// What to know before trusting a score on it. Reading repeats this as a note.
    pub caution: Option<String>,
    /// How it reaches the user.
    #[serde(default)]
    pub supply: Supply,
    /// Its GitHub repository, as `owner/name`.
    pub repository: Option<String>,
    /// The commit that the checksums belong to.
    pub commit: Option<String>,
    /// How many rows it has, where they were counted.
    pub rows: Option<usize>,
    /// Its files, which are read one after another.
    #[serde(default)]
    pub files: Vec<DataFile>,
    /// How to read them.
    #[serde(default)]
    pub layout: Layout,
}

/// One file of a data set.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DataFile {
    /// Its path under the data folder.
    pub path: String,
    /// The path in the repository of the file, or of the zip archive that holds it.
    pub upstream: Option<String>,
    /// Its path inside that archive.
    pub member: Option<String>,
    /// The SHA-256 checksum of that archive.
    pub archive_sha256: Option<String>,
    /// Its SHA-256 checksum.
    pub sha256: Option<String>,
}

/// How to read the files of a data set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Layout {
    /// The columns, label mapping and format.
    pub read: ReadOptions,
    /// The columns of the raters' own labels, where it has them.
    pub raters: Vec<String>,
    /// The rows that belong to it, when not all do.
    pub filter: Option<RowFilter>,
}

/// Keeps the rows that have one value in one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RowFilter {
    /// The column's name.
    pub column: String,
    /// The value.
    pub equals: String,
}

impl Layout {
    /// `given`, with what it leaves unset taken from this layout.
    pub(crate) fn complete(&self, given: &ReadOptions) -> ReadOptions {
        let (mut options, own) = (given.clone(), self.read.clone());
        // The mapping is of the layout's label column, and says nothing about another.
        if given.label_column.is_none() || given.label_column == own.label_column {
            options.label_map.fall_back_on(&own.label_map);
        }
        if given.quotes == Quotes::Auto {
            options.quotes = own.quotes;
        }
        ReadOptions {
            text_column: options.text_column.or(own.text_column),
            label_column: options.label_column.or(own.label_column),
            encoding: options.encoding.or(own.encoding),
            format: options.format.or(own.format),
            delimiter: options.delimiter.or(own.delimiter),
            header: options.header.or(own.header),
            sheet: options.sheet.or(own.sheet),
            ..options
        }
    }
}

impl CatalogueEntry {
    /// Where its files belong under `folder`.
    pub fn paths(&self, folder: &Path) -> Vec<PathBuf> {
        Vec::from_iter(self.files.iter().map(|file| folder.join(&file.path)))
    }

    /// Whether all its files are under `folder`.
    pub fn is_installed(&self, folder: &Path) -> bool {
        self.paths(folder).iter().all(|path| path.is_file())
    }
}
