use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use mashair::corpus::{Catalogue, CatalogueEntry, Supply, data_folder};
use mashair::report::Table;
use serde_json::json;
use ureq::Agent;
use ureq::tls::TlsConfig;

use crate::ui;

const ANSWER_TIME: Duration = Duration::from_secs(30);
/// Enough for the largest file on a slow line. `CatalogueEntry::install` limits the size.
const FILE_TIME: Duration = Duration::from_secs(15 * 60);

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
        #[arg(default_value = CatalogueEntry::GITHUB)]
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
    let client = client();
    for dataset in datasets {
        ui::print(format_args!("{}: {}", dataset.name, dataset.description))?;
        ui::print(format_args!("  credit:  {}", dataset.credit))?;
        ui::print(format_args!("  licence: {}", dataset.licence))?;
        if let Some(caution) = &dataset.caution {
            ui::print(format_args!("  caution: {caution}"))?;
        }
        let written = dataset.install(folder, base, |address| download(&client, address))?;
        if written.is_empty() {
            ui::print("  already here")?;
        }
        for path in written {
            ui::print(format_args!("  wrote {}", path.display()))?;
        }
    }
    Ok(())
}

fn client() -> Agent {
    #[allow(
        deprecated,
        reason = "ring is not post-quantum; the files are public and pinned by checksum"
    )]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(
            TlsConfig::builder()
                .unversioned_rustls_crypto_provider(cryptography)
                .build(),
        )
        .user_agent(concat!("mashair/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(ANSWER_TIME))
        .timeout_recv_response(Some(ANSWER_TIME))
        .timeout_global(Some(FILE_TIME))
        .build()
        .into()
}

fn download(client: &Agent, address: &str) -> io::Result<impl Read + use<>> {
    let response = client.get(address).call().map_err(ureq::Error::into_io)?;
    Ok(response.into_body().into_reader())
}
