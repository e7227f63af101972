use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mashair::corpus::check_destination;
use mashair::workflow::clean::{CleanOptions, clean};

use crate::input::InputArgs;
use crate::ui;
use crate::workflow::{entries, read_table};

#[derive(clap::Args)]
pub struct Args {
    /// Raw texts, with any other columns
    file: PathBuf,
    /// Where to write the kept rows: .csv, .tsv, .xlsx, .jsonl or .json
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Switch these rules off
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    keep: Vec<Keep>,
    /// Leave this column as it is, even if it holds personal data; repeat it for more
    #[arg(long, value_name = "COLUMN")]
    keep_column: Vec<String>,
    /// Keep the rows whose place names one of these
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    places: Vec<String>,
    /// The same, from a file with one place a line
    #[arg(long, value_name = "FILE")]
    places_file: Option<PathBuf>,
    /// The column of places, if it has no usual name
    #[arg(long, value_name = "COLUMN")]
    place_column: Option<String>,
    /// Keep the rows in one of these time zones, wherever their place is
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    time_zones: Vec<String>,
    /// The column of time zones, if it has no usual name
    #[arg(long, value_name = "COLUMN")]
    time_zone_column: Option<String>,
    /// Take these people's names out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    names: Vec<String>,
    /// The same, from a file with one name a line
    #[arg(long, value_name = "FILE")]
    names_file: Option<PathBuf>,
    /// Fill a company column, as in 'Nour=@nour_care,#nour,شركة نور'; repeat it for more
    #[arg(long, value_name = "NAME=KEYWORDS")]
    company: Vec<String>,
    /// Drop the rows that name no company
    #[arg(long, requires = "company")]
    require_company: bool,
    /// Deduplicate and sample within this column's groups [default: the company]
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Keep N random rows in all, from each group in proportion to its size
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Keep at most N random rows of each group
    #[arg(long, value_name = "N")]
    sample_per_group: Option<usize>,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Keep {
    Empty,
    Retweets,
    Links,
    NonArabic,
    Duplicates,
    Phones,
    Emails,
    Handles,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> Result<()> {
        let options = self.options(seed.unwrap_or(0))?;
        let lists = Vec::from_iter(self.places_file.iter().chain(&self.names_file).cloned());
        check_destination(&self.output, &lists)?;
        let (table, _) = read_table(&self.file, &self.input.options()?)?;
        let cleaned = clean(&table, &options)?;
        cleaned.write(&self.output, None)?;
        let counts = match self.json {
            true => serde_json::to_string_pretty(&cleaned.summary)?,
            false => cleaned.summary.to_string(),
        };
        if self.output == Path::new("-") {
            ui::note(format_args!("cleaned\n{counts}"));
            return Ok(());
        }
        Ok(ui::print(counts)?)
    }

    fn options(&self, seed: u64) -> Result<CleanOptions> {
        let mut companies: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for company in &self.company {
            let (name, keywords) = company.split_once('=').unwrap_or((company, ""));

            companies
                .entry(name.trim().to_owned())
                .or_default()
                .extend(entries(&[keywords.to_owned()], None)?);
        }
        let removes = |what| !self.keep.contains(&what);
        Ok(CleanOptions {
            drop_empty: removes(Keep::Empty),
            drop_retweets: removes(Keep::Retweets),
            drop_links: removes(Keep::Links),
            drop_non_arabic: removes(Keep::NonArabic),
            drop_duplicates: removes(Keep::Duplicates),
            places: entries(&self.places, self.places_file.as_ref())?,
            place_column: self.place_column.clone(),
            time_zones: entries(&self.time_zones, None)?,
            time_zone_column: self.time_zone_column.clone(),
            remove_phones: removes(Keep::Phones),
            remove_emails: removes(Keep::Emails),
            remove_handles: removes(Keep::Handles),
            remove_names: entries(&self.names, self.names_file.as_ref())?,
            keep_columns: self.keep_column.clone(),
            companies,
            require_company: self.require_company,
            by: self.by.clone(),
            sample: self.sample,
            sample_per_group: self.sample_per_group,
            seed,
        })
    }
}
