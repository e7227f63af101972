//! `--device` and `--precision`, and downloading the encoders that a command names.

use std::path::Path;
use std::sync::OnceLock;

use mashair::{Recipe, Runtime};

/// Like the pool of threads, it is chosen once for the whole command.
static RUNTIME: OnceLock<Runtime> = OnceLock::new();

#[derive(clap::Args)]
pub struct RuntimeArgs {
    /// Where a network or an encoder runs: cpu, cuda or metal [default: cpu]
    #[cfg(feature = "neural")]
    #[arg(long, global = true, value_name = "DEVICE")]
    device: Option<mashair::neural::Device>,
    /// What an encoder predicts in: f32 or int8 [default: int8 on x86-64, otherwise f32]
    #[cfg(feature = "encoder")]
    #[arg(long, global = true, value_name = "TYPE")]
    precision: Option<mashair::encoder::Precision>,
}

impl RuntimeArgs {
    /// Fails at once if the device is missing, whatever the model.
    pub fn choose(self) -> mashair::Result<()> {
        #[allow(unused_mut, reason = "that depends on the Cargo features")]
        let mut runtime = Runtime::default();
        #[cfg(feature = "neural")]
        {
            runtime.device = self.device.unwrap_or_default();
        }
        #[cfg(feature = "encoder")]
        {
            runtime.precision = self.precision;
        }
        RUNTIME.get_or_init(|| runtime).check()
    }
}

pub fn get() -> Runtime {
    RUNTIME.get().copied().unwrap_or_default()
}

/// Downloads `hf:ORG/NAME` under a bar, where the library would do it silently.
#[cfg(feature = "encoder")]
pub fn fetch(model: &Path) -> mashair::Result<()> {
    let Some(name) = mashair::backend::hub_name(model) else {
        return Ok(());
    };
    let found = mashair::encoder::Hub::from_env().find(name)?;
    if found.bytes() > 0 {
        let (size, source) = (indicatif::DecimalBytes(found.bytes()), found.source());
        let folder = found.folder();
        crate::ui::note(format_args!(
            "downloading {name} ({size}) from {source} to {}",
            folder.display()
        ));
        crate::ui::with_progress("downloading", |bar| found.download(bar))?;
    }
    Ok(())
}

#[cfg(not(feature = "encoder"))]
pub fn fetch(_: &Path) -> mashair::Result<()> {
    Ok(())
}

/// The same for the encoder that a recipe starts from.
pub fn fetch_base(recipe: &Recipe) -> mashair::Result<()> {
    recipe.base().map_or(Ok(()), |base| fetch(&base))
}
