//! A whole network in a candle graph.

use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp2, DType, Device, Layout, Shape, Tensor, Var};
use candle_nn::{VarBuilder, VarMap};

use super::{copy_values, plain, suits_kernels, values};
use crate::layers::embedding::{Lookup, for_row_gradients};
use crate::layers::{Mode, Pass};
use crate::plan::Plan;
use crate::{Error, Network, Result, Sequences};

/// The variables that training sets itself, and no optimiser may move.
pub(crate) const STATISTICS: [&str; 2] = ["norm.mean", "norm.variance"];
/// A batch's share in the running statistics, as in candle-nn and PyTorch.
const MOMENTUM: f64 = 0.1;

/// A [`Network`] whose weights are candle variables, for another device, loss or optimiser.
///
/// `f32` on the CPU runs the packed kernels as one custom op. Any other device or type runs plain
/// tensor operations over the padded batch, which give the same numbers.
///
/// ```
/// use mashair_neural::candle_core::{DType, Device};
/// use mashair_neural::candle_nn::{AdamW, Optimizer, VarBuilder, VarMap};
/// use mashair_neural::{CandleNetwork, Mode, Network, NetworkConfig, Sequences};
///
/// let variables = VarMap::new();
/// let builder = VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu);
/// let start = Network::untrained(&NetworkConfig::rnn(), 2, 10, 7)?;
/// let network = CandleNetwork::from_builder(&start, builder.pp("rnn"))?;
/// let mut optimiser = AdamW::new_lr(variables.all_vars(), 0.001)?;
/// let mut texts = Sequences::new();
/// texts.push_ids([3, 1, 4]);
///
/// let logits = network.forward(&texts, Mode::Train { seed: 0 })?;
/// optimiser.backward_step(&logits.sqr()?.sum_all()?)?;
/// # Ok::<(), mashair_neural::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CandleNetwork {
    plan: Arc<Plan>,
    /// The embedding first.
    variables: Vec<(String, Var)>,
}

impl CandleNetwork {
    /// Copies a network's weights to a device, as a floating-point type.
    ///
    /// # Errors
    /// When the device cannot hold them.
    pub fn new(network: &Network, device: &Device, dtype: DType) -> Result<Self> {
        Self::from_builder(
            network,
            VarBuilder::from_varmap(&VarMap::new(), dtype, device),
        )
    }

    /// Takes the weights from candle-nn's `builder`, under the names of [`Network::weights`], so
    /// that they train, save and load with the rest of your model. Those that a `VarMap` does not
    /// hold yet are added to it, with the values of `network`.
    ///
    /// # Errors
    /// When a weight has another shape, or is missing from a builder that cannot add it.
    pub fn from_builder(network: &Network, builder: VarBuilder) -> Result<Self> {
        let mut variables = Vec::new();
        for (name, shape, values) in network.weights() {
            let is_new = !builder.contains_tensor(&name);
            let variable = Var::from_tensor(&builder.get(&shape[..], &name)?)?;
            if is_new {
                let start = Tensor::from_vec(values, shape, builder.device())?;
                variable.set(&start.to_dtype(builder.dtype())?)?;
            }
            variables.push((name, variable));
        }
        Ok(Self {
            plan: Arc::new(network.plan.clone()),
            variables,
        })
    }

    /// The weights, named and ordered as in [`Network::weights`]. SCM's `norm.mean` and
    /// `norm.variance` get no gradient.
    pub fn variables(&self) -> &[(String, Var)] {
        &self.variables
    }

    /// The logits of all the texts as one batch, texts × classes. [`Mode::Train`] also moves batch
    /// normalisation's running statistics a tenth of the way to the batch's own.
    ///
    /// # Errors
    /// When there are no texts or too many, or one names a row outside the table.
    pub fn forward(&self, sequences: &Sequences, mode: Mode) -> Result<Tensor> {
        if sequences.is_empty() {
            return Err(Error::NoTexts);
        }
        sequences.check(self.plan.embedding_rows)?;
        self.plan.check_batch(sequences.len())?;
        let texts: Vec<usize> = (0..sequences.len()).collect();
        Ok(self.forward_rows(sequences, &texts, mode)?)
    }

    pub(crate) fn forward_rows(
        &self,
        sequences: &Sequences,
        texts: &[usize],
        mode: Mode,
    ) -> candle_core::Result<Tensor> {
        let lookup = Lookup::new(&self.plan.config, sequences, texts, mode);
        let table = self.variables[0].1.as_tensor();
        let parts = self.variables[1..].iter().map(|(name, weight)| {
            match STATISTICS.contains(&name.as_str()) {
                true => Ok(weight.as_detached_tensor()),
                false => weight.flatten_all(),
            }
        });
        let weights = Tensor::cat(&parts.collect::<candle_core::Result<Vec<_>>>()?, 0)?;
        let (logits, statistics) = if suits_kernels(table) {
            let seen = Arc::<OnceLock<_>>::default();
            let kernels = Kernels {
                plan: Arc::clone(&self.plan),
                statistics: Arc::clone(&seen),
                lookup,
                mode,
            };
            (table.apply_op2(&weights, kernels)?, seen.get().cloned())
        } else {
            plain::logits(&self.plan.layers, &lookup, table, &weights, mode)?
        };
        let running = self
            .variables
            .iter()
            .filter(|(name, _)| STATISTICS.contains(&name.as_str()));
        for ((_, running), seen) in running.zip(statistics.into_iter().flatten()) {
            let kept = (running.as_detached_tensor() * (1.0 - MOMENTUM))?;
            running.set(&(kept + (seen * MOMENTUM)?)?)?;
        }
        Ok(logits)
    }

    /// A network with the variables' present values.
    ///
    /// # Errors
    /// When one is not finite.
    pub fn to_network(&self) -> Result<Network> {
        let mut weights = Vec::new();
        for (name, weight) in &self.variables {
            weights.push((name.clone(), weight.dims().to_vec(), copy_values(weight)?));
        }
        Network::from_weights(
            &self.plan.config,
            self.plan.class_count,
            self.plan.embedding_rows,
            weights,
        )
    }
}

/// From the embedding table and the other weights to one batch's logits.
struct Kernels {
    plan: Arc<Plan>,
    lookup: Lookup,
    mode: Mode,
    /// Where the forward step leaves what batch normalisation saw.
    statistics: Arc<OnceLock<[Tensor; 2]>>,
}

impl CustomOp2 for Kernels {
    fn name(&self) -> &'static str {
        "mashair-network"
    }

    fn cpu_fwd(
        &self,
        table: &CpuStorage,
        table_layout: &Layout,
        weights: &CpuStorage,
        weights_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let mut pass = Pass::new(values(weights, weights_layout)?, self.mode);
        let logits = pass.forward(
            &self.plan.layers,
            &self.lookup,
            values(table, table_layout)?,
        );
        if let Some(moments) = &pass.moments {
            let (mean, variance) = moments.mean_and_variance();
            let seen = [
                Tensor::new(mean, &Device::Cpu)?,
                Tensor::new(variance, &Device::Cpu)?,
            ];
            self.statistics.get_or_init(|| seen);
        }
        Ok((
            CpuStorage::F32(logits),
            (self.lookup.layout.texts(), self.plan.class_count).into(),
        ))
    }

    /// An op has nowhere to keep activations, so this runs forward again, with the same masks.
    fn bwd(
        &self,
        table: &Tensor,
        weights: &Tensor,
        _: &Tensor,
        of_logits: &Tensor,
    ) -> candle_core::Result<(Option<Tensor>, Option<Tensor>)> {
        let weight_values = copy_values(weights)?;
        let mut pass = Pass::recording(&weight_values, self.mode);
        pass.forward(&self.plan.layers, &self.lookup, &copy_values(table)?);
        let mut of_weights = vec![0.0; weight_values.len()];
        let of_vectors = pass.backward(
            &copy_values(of_logits)?,
            self.plan.class_count,
            &mut of_weights,
        );
        let mut of_table = vec![0.0; table.elem_count()];
        for_row_gradients(&self.lookup.terms(), &of_vectors, |row, gradient| {
            of_table[row * gradient.len()..][..gradient.len()].copy_from_slice(gradient);
        });
        Ok((
            Some(Tensor::from_vec(of_table, table.shape(), table.device())?),
            Some(Tensor::from_vec(
                of_weights,
                weights.shape(),
                weights.device(),
            )?),
        ))
    }
}
