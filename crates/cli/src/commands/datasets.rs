use std::path::Path;

use anyhow::Result;
use mashair::corpus::{Catalogue, CatalogueEntry, Supply, data_folder};
use mashair::report::Table;
use mashair::workflow::fetch::{GITHUB, install};
use serde_json::json;

use crate::ui;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show each data set's size and licence, and whether it is here
    List {
        /// Print JSON, with the credit and the files too
        #[arg(long)]
        json: bool,
    },
    /// Download data sets into $MASHAIR_DATA, or your data folder, and verify them
    Fetch {
        /// Names from `mashair datasets list`
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Download from this mirror, which serves URL/OWNER/REPOSITORY/COMMIT/PATH
        #[arg(
            long,
            value_name = "URL",
            env = "MASHAIR_MIRROR",
            hide_env_values = true
        )]
        #[arg(default_value = GITHUB)]
        from: String,
    },
}

impl Action {
    pub fn run(self) -> Result<()> {
        let folder = data_folder();
        match self {
            Self::List { json: false } => list(&folder),
            Self::List { json: true } => list_json(&folder),
            Self::Fetch { names, from } => fetch(&names, &from, &folder),
        }
    }
}

fn list(folder: &Path) -> Result<()> {
    let mut table = Table::new(["name", "rows", "status", "holds", "licence"]);
    for dataset in Catalogue::builtin().datasets() {
        let status = match dataset.supply {
            Supply::Embedded => "built in",
            _ if dataset.is_installed(folder) => "installed",
            Supply::Download => "to fetch",
            Supply::User => "your copy",
        };
        table.push([
            (&dataset.name).into(),
            dataset.rows.into(),
            status.into(),
            (&dataset.description).into(),
            (&dataset.licence).into(),
        ]);
    }
    ui::note(format_args!("data sets are kept in {}", folder.display()));
    Ok(ui::print(table)?)
}

fn list_json(folder: &Path) -> Result<()> {
    let entry = |dataset: &CatalogueEntry| {
        let mut entry = json!(dataset);
        entry["installed"] = dataset.is_installed(folder).into();
        entry
    };
    let datasets: Vec<_> = Catalogue::builtin().datasets().iter().map(entry).collect();
    Ok(ui::print_json(
        &json!({ "folder": folder.to_string_lossy(), "datasets": datasets }),
    )?)
}

fn fetch(names: &[String], base: &str, folder: &Path) -> Result<()> {
    // A misspelt name stops the run before anything is downloaded.
    let datasets = names.iter().map(|name| Catalogue::builtin().find(name));
    let datasets = datasets.collect::<Result<Vec<_>, _>>()?;
    for dataset in datasets {
        ui::print(format_args!("{}: {}", dataset.name, dataset.description))?;
        ui::print(format_args!("  credit:  {}", dataset.credit))?;
        ui::print(format_args!("  licence: {}", dataset.licence))?;
        if let Some(caution) = &dataset.caution {
            ui::print(format_args!("  caution: {caution}"))?;
        }
        let written = ui::with_progress("fetching", |bar| install(dataset, folder, base, bar))?;
        if written.is_empty() {
            ui::print("  already here")?;
        }
        for path in written {
            ui::print(format_args!("  wrote {}", path.display()))?;
        }
    }
    Ok(())
}
