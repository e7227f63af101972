use std::path::PathBuf;

use crate::model::ModelArgs;
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    /// A model that was trained with --recipe encoder
    model: PathBuf,
    /// A new or empty folder
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let model = ModelArgs::default().open(Some(&self.model), &[])?;
        let checkpoint = model.checkpoint()?;
        checkpoint.save(&self.output)?;
        ui::note(format_args!(
            "wrote {}: {}",
            self.output.display(),
            match checkpoint.labels() {
                Ok(_) => "the encoder and its head, without any model that they were stacked with",
                Err(_) => "the encoder as it was before training, since it was frozen",
            }
        ));
        Ok(())
    }
}
