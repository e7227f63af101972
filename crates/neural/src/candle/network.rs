//! A whole network in a candle graph.

use std::sync::Arc;

use candle_core::{CpuStorage, CustomOp2, DType, Device, Layout, Shape, Tensor, Var};

use super::{copy_values, plain, suits_kernels, values};
use crate::layers::embedding::{Lookup, for_row_gradients};
use crate::layers::{Mode, Pass};
use crate::plan::Plan;
use crate::{Error, Network, Result, Sequences};

/// A [`Network`] whose weights are candle variables, for another device, loss or optimiser.
///
/// `f32` on the CPU runs the packed kernels as one custom op. Any other device or type runs plain
/// tensor operations over the padded batch, which give the same numbers.
///
/// ```
/// use mashair_neural::candle_core::{DType, Device};
/// use mashair_neural::{CandleNetwork, Mode, Network, NetworkConfig, Sequences};
///
/// let network = Network::untrained(&NetworkConfig::rnn(), 2, 10, 7)?;
/// let network = CandleNetwork::new(&network, &Device::Cpu, DType::F32)?;
/// let mut texts = Sequences::new();
/// texts.push_ids([3, 1, 4]);
///
/// let logits = network.forward(&texts, Mode::Train { seed: 0 })?;
/// let gradients = logits.sqr()?.sum_all()?.backward()?;
/// assert!(network.variables().iter().all(|(_, weight)| gradients.get(weight).is_some()));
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
        let mut variables = Vec::new();
        for (name, shape, values) in network.weights() {
            let tensor = Tensor::from_vec(values, shape, device)?.to_dtype(dtype)?;
            variables.push((name, Var::from_tensor(&tensor)?));
        }
        Ok(Self {
            plan: Arc::new(network.plan.clone()),
            variables,
        })
    }

    /// The weights, named and ordered as in [`Network::weights`]. SCM's `norm.mean` and
    /// `norm.variance` have zero gradients, and `forward` leaves them as they are.
    pub fn variables(&self) -> &[(String, Var)] {
        &self.variables
    }

    /// The logits of all the texts as one batch, texts × classes.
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
        let lookup = Lookup::new(&self.plan.config, sequences, &texts, mode);
        let table = self.variables[0].1.as_tensor();
        let parts = self.variables[1..]
            .iter()
            .map(|(_, weight)| weight.flatten_all());
        let weights = Tensor::cat(&parts.collect::<candle_core::Result<Vec<_>>>()?, 0)?;
        Ok(if suits_kernels(table) {
            table.apply_op2(
                &weights,
                Kernels {
                    plan: Arc::clone(&self.plan),
                    lookup,
                    mode,
                },
            )?
        } else {
            plain::logits(&self.plan.layers, &lookup, table, &weights, mode)?
        })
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
