//! From a raw export to rows that can be analysed and passed on, with a count of what went.
//!
//! ```
//! use mashair_corpus::{ReadOptions, RowReader};
//! use mashair_workflow::clean::{CleanOptions, DropRule, clean};
//!
//! let file = "id,text\n1,كلموني على ٠٥٠ ١٢٣ ٤٥٦٧ بخصوص فاتورة 350 ريال\n2,RT @shop: عرض اليوم\n";
//! let table = RowReader::from_reader(file.as_bytes(), "raw.csv", &ReadOptions::default())?.into_table()?;
//! let cleaned = clean(&table, &CleanOptions::default())?;
//! assert_eq!(cleaned.table()?.cell(0, 1), "كلموني على [هاتف] بخصوص فاتورة 350 ريال");
//! assert_eq!(cleaned.summary.dropped[&DropRule::Retweet], 1);
//! # Ok::<(), mashair_workflow::Error>(())
//! ```

mod companies;
mod filters;
mod masking;
mod options;
mod phrases;
mod repeats;
mod retweets;
mod summary;

use std::path::Path;

use arabic_text::Tokens;
pub use arabic_text::personal::Kind as PersonalData;
use arabic_text::personal::{self, Piece};
use mashair_core::Interner;
use mashair_core::sample::draw;
use mashair_corpus::{Format, RowWriter, Table};
pub use options::CleanOptions;
use rayon::prelude::*;
pub use summary::{CleanSummary, DropRule};

use crate::groups::{self, By, Group};
use crate::{CHUNK_ROWS, Error, Result, columns};
use companies::Companies;
use filters::Filters;
use masking::Masking;
use repeats::{Mark, Repeats};

/// The outcome of [`clean`]. It borrows the rows, so that they are never in memory twice.
#[derive(Clone, Debug)]
pub struct Cleaned<'a> {
    /// What was removed.
    pub summary: CleanSummary,
    source: &'a Table,
    rows: Vec<usize>,
    columns: Vec<usize>,
    verdicts: Verdicts,
    adds_company: bool,
}

/// What is known of each row of the source.
#[derive(Clone, Debug, Default)]
struct Verdicts {
    masked: Vec<Box<[Piece]>>,
    companies: Vec<u32>,
    company_names: Interner,
}

impl Verdicts {
    fn company(&self, row: usize) -> &str {
        self.company_names.words().get(self.companies[row] as usize)
    }
}

impl Cleaned<'_> {
    /// The kept rows in their first order, with the kept columns.
    pub fn table(&self) -> Result<Table> {
        self.table_of(&self.rows)
    }

    /// Writes the kept rows, as [`RowWriter::create`] does, and returns how many cells it guarded.
    pub fn write(&self, destination: impl AsRef<Path>, format: Option<Format>) -> Result<usize> {
        let (header, inputs) = (self.table_of(&[])?, self.source.inputs());
        let mut writer = RowWriter::create(destination, format, header.columns(), &[], inputs)?;
        for rows in self.rows.chunks(CHUNK_ROWS) {
            writer.write_table(&self.table_of(rows)?)?;
        }
        let guarded = writer.guarded();
        writer.finish()?;
        Ok(guarded)
    }

    fn table_of(&self, rows: &[usize]) -> Result<Table> {
        let text = self.source.text_column()?;
        let mut table = self.source.subset(rows).select(&self.columns);
        let masked = |&row: &usize| {
            personal::replace(self.source.cell(row, text), &self.verdicts.masked[row])
        };
        table.set_column(
            self.columns.partition_point(|&column| column < text),
            rows.iter().map(masked),
        )?;
        if self.adds_company {
            table.add_column(
                "company",
                rows.iter().map(|&row| self.verdicts.company(row)),
            )?;
        }
        Ok(table)
    }
}

/// Filters, deduplicates and samples the rows of `table`, masks the personal data in their texts,
/// and leaves out the columns that an analysis does not need.
///
/// # Errors
///
/// If a column is unknown, a list has an entry with no word, or two companies share a keyword.
pub fn clean<'a>(table: &'a Table, options: &CleanOptions) -> Result<Cleaned<'a>> {
    let invalid = |problem: &str| Err(Error::InvalidOption(problem.to_owned()));
    if options.require_company && options.companies.is_empty() {
        return invalid("a company cannot be required when none is given");
    }
    if options.sample == Some(0) || options.sample_per_group == Some(0) {
        return invalid("a sample needs at least one row");
    }
    let by = By::new(table, &options.by)?;
    let columns = kept_columns(table, &by, options)?;
    let (masking, repeats) = (Masking::new(options)?, Repeats::new(table, options)?);
    let name = |column: usize| table.columns()[column].clone();
    let left_out =
        (0..table.columns().len()).filter(|column| columns.binary_search(column).is_err());
    let mut summary = CleanSummary {
        rows: table.len(),
        dropped: options.rules().map(|rule| (rule, 0)).collect(),
        redacted: masking.kinds.iter().map(|&kind| (kind, 0)).collect(),
        left_out_columns: left_out.map(name).collect(),
        author_column: repeats.author.map(name).filter(|_| options.drop_duplicates),
        ..CleanSummary::default()
    };

    let (filters, companies) = (Filters::new(table, options)?, Companies::new(options)?);
    let text_column = table.text_column()?;
    let judge = |tokens: &mut Tokens, row| {
        let text = table.cell(row, text_column);
        let (masked, company) = (masking.pieces(text, tokens), companies.of(text, tokens));
        let rule = filters.judge(row, text, &masked, &company, tokens);
        let mark = (options.drop_duplicates && rule.is_none()).then(|| repeats.mark(text));
        (rule, mark.unwrap_or_default(), masked, company)
    };
    let (mut verdicts, mut marks, mut passed) =
        (Verdicts::default(), Vec::<Mark>::new(), Vec::new());
    for first in (0..table.len()).step_by(CHUNK_ROWS) {
        let rows = (first..table.len().min(first + CHUNK_ROWS)).into_par_iter();
        for (rule, mark, masked, company) in
            rows.map_init(Tokens::default, judge).collect::<Vec<_>>()
        {
            match rule {
                Some(rule) => *summary.dropped.entry(rule).or_default() += 1,
                None => passed.push(marks.len()),
            }
            marks.push(mark);
            verdicts.masked.push(masked.as_slice().into());
            verdicts
                .companies
                .push(verdicts.company_names.intern(&company));
        }
    }

    let mut groups = match by.columns[..] {
        [] => groups::by_cell(
            table.place(),
            passed.into_iter().map(|row| (row, verdicts.company(row))),
        )?,
        _ => by.groups(passed.into_iter())?,
    };
    let total = |groups: &[Group]| groups.iter().map(|group| group.rows.len()).sum::<usize>();
    for rule in options.rules() {
        let before = total(&groups);
        let rows = groups.iter_mut().map(|group| &mut group.rows);
        match rule {
            DropRule::Duplicate => rows
                .for_each(|rows| repeats.thin(rows, |row| (marks[row], verdicts.companies[row]))),
            DropRule::NotSampled => draw(
                rows.collect(),
                options.sample,
                options.sample_per_group,
                options.seed,
            ),
            _ => continue,
        }
        summary.dropped.insert(rule, before - total(&groups));
    }
    let adds_company = !options.companies.is_empty();
    if adds_company || !by.columns.is_empty() {
        let size = |group: &Group| (group.name.clone(), group.rows.len());
        summary.groups = groups.iter().map(size).collect();
    }

    let mut rows: Vec<usize> = groups.into_iter().flat_map(|group| group.rows).collect();
    rows.sort_unstable();
    summary.kept = rows.len();
    for piece in rows.iter().flat_map(|&row| &verdicts.masked[row]) {
        *summary.redacted.entry(piece.kind).or_default() += 1;
    }
    Ok(Cleaned {
        summary,
        source: table,
        rows,
        columns,
        verdicts,
        adds_company,
    })
}

/// The columns to write, in their order. No list of personal columns could be complete, so this
/// goes by what is needed.
fn kept_columns(table: &Table, by: &By, options: &CleanOptions) -> Result<Vec<usize>> {
    let mut kept = [&[table.text_column()?], &by.columns[..]].concat();
    let labels = match table.label_column() {
        Ok(column) => vec![table.columns()[column].clone()],
        Err(mashair_corpus::Error::AmbiguousColumn { candidates, .. }) => candidates,
        Err(_) => Vec::new(),
    };
    for name in labels.iter().chain(&options.keep_columns) {
        kept.push(table.column(name)?);
    }
    if let Some(label) = table.prediction_column() {
        // In JSON, these two beside it tell a prediction from a true label.
        let is_part =
            |&column: &usize| ["confidence", "outcome"].contains(&&*table.columns()[column]);
        kept.push(label);
        kept.extend((label + 1..table.columns().len()).take_while(is_part));
    }
    for names in [columns::ID, columns::DATE, columns::RATING, columns::GROUP] {
        kept.extend(columns::named(table, names));
    }
    kept.sort_unstable();
    kept.dedup();
    Ok(kept)
}
