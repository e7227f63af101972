use std::path::{Path, PathBuf};

use anyhow::Result;
use mashair::corpus::check_destination;
use mashair::workflow::clean::{CleanOptions, PersonalData, clean};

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
    /// Start from a paper's rules for a corpus
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    /// Switch these rules off, or leave this personal data unmasked
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    keep: Vec<Keep>,
    /// Write this column too, exactly as it is; repeat it for more
    #[arg(long, value_name = "COLUMN")]
    keep_column: Vec<String>,
    /// The column that tells authors apart, if it has no usual name
    #[arg(long, value_name = "COLUMN")]
    author_column: Option<String>,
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
    /// Mask these people's names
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
    /// Deduplicate and sample within these columns' groups, and write them [default: the company]
    #[arg(long, value_name = "COLUMNS")]
    by: Vec<String>,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// No links, only Arabic, and each text once
    Aracust,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Keep {
    Empty,
    Retweets,
    Links,
    NonArabic,
    Duplicates,
    Phones,
    Emails,
    Handles,
    Accounts,
    Cards,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> Result<()> {
        let options = self.options(seed.unwrap_or(0))?;
        let inputs = [&self.file]
            .into_iter()
            .chain(&self.places_file)
            .chain(&self.names_file);
        check_destination(&self.output, &Vec::from_iter(inputs.cloned()))?;
        let (table, _) = read_table(&self.file, &self.input.options()?)?;
        let cleaned = clean(&table, &options)?;
        ui::guarded(cleaned.write(&self.output, None)?);
        let counts = match self.json {
            true => serde_json::to_string_pretty(&cleaned.summary)?,
            false => cleaned.summary.to_string(),
        };
        if !cleaned.summary.left_out_columns.is_empty() {
            ui::note("`--keep-column COLUMN` writes a column that was left out");
        }
        if self.output == Path::new("-") {
            ui::note(format_args!("cleaned\n{counts}"));
            return Ok(());
        }
        Ok(ui::print(counts)?)
    }

    fn options(&self, seed: u64) -> Result<CleanOptions> {
        let mut options = match self.preset {
            Some(Preset::Aracust) => CleanOptions::aracust(),
            None => CleanOptions::default(),
        };
        for company in &self.company {
            let (name, keywords) = company.split_once('=').unwrap_or((company, ""));
            let known = options.companies.entry(name.trim().to_owned()).or_default();
            known.extend(entries(&[keywords.to_owned()], None)?);
        }
        for keep in &self.keep {
            let (rule, kind) = match keep {
                Keep::Empty => (Some(&mut options.drop_empty), None),
                Keep::Retweets => (Some(&mut options.drop_retweets), None),
                Keep::NonArabic => (Some(&mut options.drop_non_arabic), None),
                Keep::Duplicates => (Some(&mut options.drop_duplicates), None),
                Keep::Links => (Some(&mut options.drop_links), Some(PersonalData::Link)),
                Keep::Phones => (None, Some(PersonalData::Phone)),
                Keep::Emails => (None, Some(PersonalData::Email)),
                Keep::Handles => (None, Some(PersonalData::Handle)),
                Keep::Accounts => (None, Some(PersonalData::Account)),
                Keep::Cards => (None, Some(PersonalData::Card)),
            };
            rule.into_iter().for_each(|drops| *drops = false);
            options.unmasked.extend(kind);
        }
        options.author_column.clone_from(&self.author_column);
        options.places = entries(&self.places, self.places_file.as_ref())?;
        options.place_column.clone_from(&self.place_column);
        options.time_zones = entries(&self.time_zones, None)?;
        options.time_zone_column.clone_from(&self.time_zone_column);
        options.names = entries(&self.names, self.names_file.as_ref())?;
        options.keep_columns.clone_from(&self.keep_column);
        options.require_company = self.require_company;
        options.by.clone_from(&self.by);
        (options.sample, options.sample_per_group) = (self.sample, self.sample_per_group);
        options.seed = seed;
        Ok(options)
    }
}
