//! From a raw collection to rows worth labelling, with a count of what each rule removed.
//!
//! ```
//! use mashair_workflow::clean::{CleanOptions, DropRule, clean};
//! use mashair_corpus::{ReadOptions, RowReader};
//!
//! let file = "id,text\n1,كلموني على ٠٥٠ ١٢٣ ٤٥٦٧ بخصوص فاتورة 350 ريال\n2,RT @shop: عرض اليوم\n";
//! let table = RowReader::from_reader(file.as_bytes(), "raw.csv", &ReadOptions::default())?.into_table()?;
//! let cleaned = clean(&table, &CleanOptions::default())?;
//! assert_eq!(cleaned.table.cell(0, 1), "كلموني على بخصوص فاتورة 350 ريال");
//! assert_eq!(cleaned.summary.dropped[&DropRule::Retweet], 1);
//! # Ok::<(), mashair_workflow::Error>(())
//! ```

mod filters;
mod options;
mod personal;
mod phone;
mod phrases;
mod summary;

use std::path::Path;

use arabic_text::Tokens;
use foldhash::HashSet;
use mashair_corpus::internal::is_blank;
use mashair_corpus::{Format, RowWriter, Table, fingerprint};
use rayon::prelude::*;

pub use options::CleanOptions;
pub use summary::{CleanSummary, DropRule, PersonalData};

use crate::groups::{self, Group};
use crate::{Error, Result};
use filters::{Companies, Filters};
use personal::{Redacted, Redactor};

/// The outcome of [`clean`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cleaned {
    /// The kept rows in their first order, with all their columns.
    pub table: Table,
    /// What was removed.
    pub summary: CleanSummary,
}

impl Cleaned {
    /// Writes the kept rows, as [`RowWriter::create`] does.
    pub fn write(&self, destination: impl AsRef<Path>, format: Option<Format>) -> Result<()> {
        let table = &self.table;
        let mut writer =
            RowWriter::create(destination, format, table.columns(), &[], table.inputs())?;
        writer.write_table(table)?;
        Ok(writer.finish()?)
    }
}

/// What is known of a row that no rule drops by itself.
#[derive(Default)]
struct Candidate {
    redacted: Option<Redacted>,
    company: String,
    fingerprint: u64,
}

/// Filters, deduplicates and samples the rows of `table`, and takes personal data out of the rest.
///
/// # Errors
///
/// If a column is unknown, a list has an entry with no word, or two companies share a keyword.
pub fn clean(table: &Table, options: &CleanOptions) -> Result<Cleaned> {
    if options.require_company && options.companies.is_empty() {
        return Err(Error::InvalidOption(
            "a company cannot be required when none is given".to_owned(),
        ));
    }
    if options.sample == Some(0) || options.sample_per_group == Some(0) {
        return Err(Error::InvalidOption(
            "a sample needs at least one row".to_owned(),
        ));
    }
    let text_column = table.text_column()?;
    let by = options
        .by
        .as_deref()
        .map(|name| table.column(name))
        .transpose()?;
    let untouched = options.keep_columns.iter().map(|name| table.column(name));
    let mut untouched = untouched.collect::<Result<Vec<_>, _>>()?;
    untouched.extend(
        [Some(text_column), by, table.label_column().ok()]
            .into_iter()
            .flatten(),
    );
    let redactor = Redactor::new(options)?;
    let mut summary = CleanSummary {
        rows: table.len(),
        dropped: options
            .rules()
            .into_iter()
            .filter_map(|(rule, in_use)| in_use.then_some((rule, 0)))
            .collect(),
        redacted: redactor.kinds.iter().map(|&kind| (kind, 0)).collect(),
        ..CleanSummary::default()
    };

    let (mut candidates, mut passed) = (Vec::with_capacity(table.len()), Vec::new());
    for (row, verdict) in judge_rows(table, text_column, options, &redactor)?
        .into_iter()
        .enumerate()
    {
        match &verdict {
            Ok(_) => passed.push(row),
            Err(rule) => *summary.dropped.entry(*rule).or_default() += 1,
        }
        candidates.push(verdict.unwrap_or_default());
    }
    let group_of =
        |row: usize| by.map_or(candidates[row].company.as_str(), |by| table.cell(row, by));
    let mut groups = groups::by_cell(
        table.place(),
        passed.iter().map(|&row| (row, group_of(row))),
    )?;
    thin_out(&mut groups, &candidates, options, &mut summary);
    if by.is_some() || !options.companies.is_empty() {
        summary.groups = groups
            .iter()
            .map(|group| (group.name.clone(), group.rows.len()))
            .collect();
    }

    let mut rows: Vec<usize> = groups.into_iter().flat_map(|group| group.rows).collect();
    rows.sort_unstable();
    summary.kept = rows.len();
    let mut kept = table.subset(&rows);
    let texts = rows
        .iter()
        .map(|&row| candidates[row].redacted.take())
        .collect();
    apply(&mut kept, text_column, texts, &mut summary)?;
    for column in (0..table.columns().len()).filter(|column| !untouched.contains(column)) {
        redact_column(&mut kept, column, &redactor, &mut summary)?;
    }
    if !options.companies.is_empty() {
        kept.add_column("company", rows.iter().map(|&row| &candidates[row].company))?;
    }
    Ok(Cleaned {
        table: kept,
        summary,
    })
}

fn judge_rows(
    table: &Table,
    column: usize,
    options: &CleanOptions,
    redactor: &Redactor,
) -> Result<Vec<Result<Candidate, DropRule>>> {
    let (filters, companies) = (Filters::new(table, options)?, Companies::new(options)?);
    let judge = |(tokens, scratch): &mut (Tokens, Tokens), row| {
        let text = table.cell(row, column);
        redactor.analyzer.analyze(text, tokens);
        if let Some(rule) = filters.judge(row, text, tokens, scratch) {
            return Err(rule);
        }
        let company = companies.of(text, scratch);
        if options.require_company && company.is_empty() {
            return Err(DropRule::NoCompany);
        }
        let redacted = redactor.redact(text, tokens);
        let text = redacted.as_ref().map_or(text, |redacted| &redacted.text);
        if options.drop_empty && is_blank(text) {
            return Err(DropRule::Empty);
        }
        let fingerprint = if options.drop_duplicates {
            fingerprint(text)
        } else {
            0
        };
        Ok(Candidate {
            redacted,
            company,
            fingerprint,
        })
    };
    Ok((0..table.len())
        .into_par_iter()
        .with_min_len(256)
        .map_init(Default::default, judge)
        .collect())
}

/// Applies the rules that compare rows.
fn thin_out(
    groups: &mut [Group],
    candidates: &[Candidate],
    options: &CleanOptions,
    summary: &mut CleanSummary,
) {
    let total = |groups: &[Group]| groups.iter().map(|group| group.rows.len()).sum::<usize>();
    let mut apply_rule = |rule, thin: &dyn Fn(&mut [Group])| {
        if options.uses(rule) {
            let before = total(groups);
            thin(groups);
            summary.dropped.insert(rule, before - total(groups));
        }
    };
    apply_rule(DropRule::Duplicate, &|groups| {
        for group in groups {
            // The same words sent to two companies are two opinions.
            let mut seen = HashSet::default();
            group.rows.retain(|&row| {
                seen.insert((candidates[row].fingerprint, &candidates[row].company))
            });
        }
    });
    apply_rule(DropRule::NotSampled, &|groups| {
        let rows = groups.iter_mut().map(|group| &mut group.rows).collect();
        mashair_corpus::internal::draw(
            rows,
            options.sample,
            options.sample_per_group,
            options.seed,
        );
    });
}

fn redact_column(
    table: &mut Table,
    column: usize,
    redactor: &Redactor,
    summary: &mut CleanSummary,
) -> Result<()> {
    let name = &table.columns()[column];
    if personal::column_kind(name).is_some_and(|kind| redactor.kinds.contains(&kind)) {
        if table.cells(column).all(is_blank) {
            return Ok(());
        }
        summary.emptied_columns.push(name.clone());
        return Ok(table.set_column(column, std::iter::repeat_n("", table.len()))?);
    }
    let redact = |tokens: &mut Tokens, row| redactor.redact_cell(table.cell(row, column), tokens);
    let cells = (0..table.len())
        .into_par_iter()
        .with_min_len(256)
        .map_init(Tokens::default, redact)
        .collect();
    apply(table, column, cells, summary)
}

/// Puts the redacted cells in place, and counts what they lost.
fn apply(
    table: &mut Table,
    column: usize,
    cells: Vec<Option<Redacted>>,
    summary: &mut CleanSummary,
) -> Result<()> {
    if cells.iter().all(Option::is_none) {
        return Ok(());
    }
    for &kind in cells.iter().flatten().flat_map(|cell| &cell.removed) {
        *summary.redacted.entry(kind).or_default() += 1;
    }
    let texts = cells
        .iter()
        .zip(table.cells(column))
        .map(|(new, old)| new.as_ref().map_or(old, |new| &new.text));
    let texts: Vec<String> = texts.map(str::to_owned).collect();
    Ok(table.set_column(column, texts)?)
}
