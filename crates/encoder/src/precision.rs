//! The numbers that an encoder's products run in.

use std::fmt;
use std::str::FromStr;

use mashair_neural::Device;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::kernel::Format;

/// The numbers that an encoder's products run in when it predicts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// As transformers does.
    F32,
    /// Bytes: several times faster, and the same to the last bit with and without VNNI.
    Int8,
}

impl Precision {
    /// int8 on an x86-64 processor with AVX2, and f32 anywhere else.
    pub fn best(device: Device) -> Self {
        if device == Device::Cpu && Format::Int8.is_fast() {
            Self::Int8
        } else {
            Self::F32
        }
    }

    /// Checks that `device` can run in it.
    ///
    /// # Errors
    /// For int8 on a GPU.
    pub fn check(self, device: Device) -> crate::Result<()> {
        let runs = self == Self::F32 || device == Device::Cpu;
        runs.then_some(()).ok_or(crate::Error::Int8Device(device))
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Precision {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}
