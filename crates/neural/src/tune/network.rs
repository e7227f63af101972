//! The papers' networks under the candle trainer.

use candle_core::{DType, Device, Tensor};
use mashair_core::Progress;

use super::{Parameter, Schedule, Tunable};
use crate::candle::STATISTICS;
use crate::{CandleNetwork, Mode, NetworkConfig, Result, Sequences, Trained, TrainingSet};

impl NetworkConfig {
    /// [`fit`](Self::fit) on any device, through the candle trainer. It has the same start,
    /// batches, dropout and optimiser. The network that it returns predicts on the CPU.
    ///
    /// # Errors
    /// As for `fit`, and when the device fails.
    pub fn fit_on(
        &self,
        device: &Device,
        set: &TrainingSet,
        seed: u64,
        progress: Progress,
    ) -> Result<Trained> {
        let (mut course, start, frozen) = self.start(set, seed)?;
        let free = frozen.iter().map(|&frozen| f32::from(!frozen));
        let model = OnDevice {
            network: CandleNetwork::new(&start, device, DType::F32)?,
            free_rows: Tensor::from_iter(free, device)?.unsqueeze(1)?,
            embedding_rate: self.training.optimizer.embedding_rate,
            sequences: set.sequences,
        };
        let history = course.tune(&model, &Schedule::default(), progress)?;
        let mut network = model.network.to_network()?;
        network.measure_statistics(set.sequences, &mut course);
        Ok(Trained { network, history })
    }
}

struct OnDevice<'a> {
    network: CandleNetwork,
    sequences: &'a Sequences,
    free_rows: Tensor,
    embedding_rate: f64,
}

impl Tunable for OnDevice<'_> {
    fn parameters(&self) -> candle_core::Result<Vec<Parameter>> {
        let parameter = |(name, variable): &(String, _)| Parameter {
            rate: f64::from(!STATISTICS.contains(&name.as_str())),
            ..Parameter::new(name, variable)
        };
        let mut parameters: Vec<_> = self.network.variables().iter().map(parameter).collect();
        // Without momentum, dense Adam moves the embedding's rows as the packed trainer does.
        let table = &mut parameters[0];
        (table.rate, table.momentum) = (self.embedding_rate, false);
        table.mask = Some(self.free_rows.clone());
        Ok(parameters)
    }

    fn logits(&self, rows: &[usize], mode: Mode) -> candle_core::Result<Tensor> {
        self.network.forward_rows(self.sequences, rows, mode)
    }
}
