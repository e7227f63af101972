//! Where a model runs.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Where a model runs. A GPU needs the Cargo feature of its name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Device {
    /// The processor, in rayon's current pool.
    #[default]
    Cpu,
    /// The first NVIDIA GPU that `CUDA_VISIBLE_DEVICES` shows.
    Cuda,
    /// An Apple GPU.
    Metal,
}

impl Device {
    /// The device as candle has it. There is no falling back to the CPU.
    ///
    /// # Errors
    /// When this build or this machine lacks it.
    pub fn open(self) -> Result<candle_core::Device> {
        let opened = match self {
            Self::Cpu => return Ok(candle_core::Device::Cpu),
            Self::Cuda if cfg!(feature = "cuda") => candle_core::Device::new_cuda(0),
            Self::Metal if cfg!(feature = "metal") => candle_core::Device::new_metal(0),
            _ => return Err(self.missing(format!("this build lacks the Cargo feature `{self}`"))),
        };
        opened.map_err(|error| self.missing(error.to_string()))
    }

    fn missing(self, reason: String) -> Error {
        Error::Device {
            device: self,
            reason,
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Device {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}
