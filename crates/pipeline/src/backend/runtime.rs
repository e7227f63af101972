//! Where and how a model runs.

/// Where and how a model runs. It is no part of a recipe's TOML or of a model file, so a model
/// that was trained on a GPU opens on any machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Runtime {
    /// Where a network or an encoder runs. Other models always use the CPU.
    #[cfg(feature = "neural")]
    pub device: mashair_neural::Device,
    /// What an encoder predicts in; by default, the best for the device.
    #[cfg(feature = "encoder")]
    pub precision: Option<mashair_encoder::Precision>,
}

impl Runtime {
    /// Checks that this build and this machine have the device, and that it has the precision.
    pub fn check(&self) -> crate::Result<()> {
        #[cfg(feature = "neural")]
        self.device.open()?;
        #[cfg(feature = "encoder")]
        if let Some(precision) = self.precision {
            precision.check(self.device)?;
        }
        Ok(())
    }
}
