//! A model as a small header and flat arrays, ready for any container such as safetensors.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::columns::Columns;
use crate::error::require_model;
use crate::models::exemplars::Exemplars;
use crate::models::forest::{Node, Tree};
use crate::models::kernel::KernelFunction;
use crate::models::vote::MAX_MEMBERS;
use crate::{
    Error, Forest, GaussianBayes, KernelSvm, Linear, Link, Metric, Model, NeighbourWeights,
    Neighbours, Result, Vote, Voting,
};

/// A model taken apart for saving. Later releases keep its layout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    /// The kind of model and its few scalars.
    pub header: Header,
    /// Its numbers, by name, in any order.
    pub arrays: Vec<(String, Array)>,
}

/// A flat array of a [`Stored`] model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Array {
    /// Finite numbers.
    F32(Vec<f32>),
    /// Indices.
    U32(Vec<u32>),
}

/// The part of a [`Stored`] model that is kept through serde, as JSON for example.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Header(Layout);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum Layout {
    Linear {
        link: Link,
        presence: bool,
    },
    Forest {
        class_count: usize,
        feature_count: usize,
    },
    Vote {
        voting: Voting,
        members: Vec<Layout>,
    },
    KernelSvm {
        class_count: usize,
        kernel: KernelFunction,
    },
    GaussianBayes {},
    Neighbours {
        class_count: usize,
        k: usize,
        metric: Metric,
        weights: NeighbourWeights,
    },
}

impl Model {
    /// Takes a copy of the model apart for saving.
    #[doc(hidden)]
    pub fn to_stored(&self) -> Stored {
        let mut arrays = Vec::new();
        let header = Header(store(self, "", &mut arrays));
        Stored { header, arrays }
    }

    /// Rebuilds a model, checking everything that scoring relies on.
    ///
    /// # Errors
    /// [`Error::InvalidModel`] if an array is missing, left over, or inconsistent with the rest.
    #[doc(hidden)]
    pub fn from_stored(stored: Stored) -> Result<Self> {
        let Stored { header, mut arrays } = stored;
        let model = rebuild(header.0, "", &mut arrays)?;
        match arrays.first() {
            None => Ok(model),
            Some((name, _)) => Err(Error::InvalidModel(format!(
                "the array {name:?} is not part of it"
            ))),
        }
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.to_stored().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::from_stored(Stored::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn store(model: &Model, prefix: &str, arrays: &mut Vec<(String, Array)>) -> Layout {
    let mut put = |name: &str, array| arrays.push((format!("{prefix}{name}"), array));
    match model {
        Model::Linear(model) => {
            put("weights", Array::F32(model.weights().to_vec()));
            put("bias", Array::F32(model.bias().to_vec()));
            Layout::Linear {
                link: model.link(),
                presence: model.presence(),
            }
        }
        Model::Forest(model) => {
            store_trees(&model.trees, put);
            Layout::Forest {
                class_count: model.class_count,
                feature_count: model.feature_count,
            }
        }
        Model::Vote(model) => {
            put("weights", Array::F32(model.weights().to_vec()));
            let member = |(place, member)| store(member, &format!("{prefix}{place}."), arrays);
            Layout::Vote {
                voting: model.voting(),
                members: model.members().iter().enumerate().map(member).collect(),
            }
        }
        Model::KernelSvm(model) => {
            put("coefficients", Array::F32(model.coefficients.clone()));
            put("bias", Array::F32(model.bias.clone()));
            store_exemplars(&model.exemplars, put);
            Layout::KernelSvm {
                class_count: model.class_count,
                kernel: model.function,
            }
        }
        Model::GaussianBayes(model) => {
            put("means", Array::F32(model.means.clone()));
            put("variances", Array::F32(model.variances.clone()));
            put("priors", Array::F32(model.priors.clone()));
            Layout::GaussianBayes {}
        }
        &Model::Neighbours(Neighbours {
            ref exemplars,
            class_count,
            k,
            metric,
            weights,
        }) => {
            store_exemplars(exemplars, put);
            Layout::Neighbours {
                class_count,
                k,
                metric,
                weights,
            }
        }
    }
}

fn store_trees(trees: &[Tree], mut put: impl FnMut(&str, Array)) {
    let nodes = || trees.iter().flat_map(|tree| &tree.nodes);
    put(
        "node_counts",
        Array::U32(trees.iter().map(|tree| tree.nodes.len() as u32).collect()),
    );
    put(
        "features",
        Array::U32(nodes().map(|node| node.feature).collect()),
    );
    put(
        "thresholds",
        Array::F32(nodes().map(|node| node.threshold).collect()),
    );
    put(
        "targets",
        Array::U32(nodes().map(|node| node.target).collect()),
    );
    put(
        "mixture_lengths",
        Array::U32(
            trees
                .iter()
                .map(|tree| tree.mixtures.len() as u32)
                .collect(),
        ),
    );
    put(
        "mixtures",
        Array::F32(
            trees
                .iter()
                .flat_map(|tree| &tree.mixtures)
                .copied()
                .collect(),
        ),
    );
}

fn store_exemplars(exemplars: &Exemplars, mut put: impl FnMut(&str, Array)) {
    let Columns {
        starts,
        rows,
        values,
    } = &exemplars.columns;
    put(
        "column_lengths",
        Array::U32(
            starts
                .windows(2)
                .map(|ends| (ends[1] - ends[0]) as u32)
                .collect(),
        ),
    );
    put("rows", Array::U32(rows.clone()));
    put("values", Array::F32(values.clone()));
    put("labels", Array::U32(exemplars.labels.clone()));
}

fn rebuild(layout: Layout, prefix: &str, arrays: &mut Vec<(String, Array)>) -> Result<Model> {
    let mut source = Source { prefix, arrays };
    Ok(match layout {
        Layout::Linear { link, presence } => {
            let model = Linear::new(source.floats("weights")?, source.floats("bias")?, link)?;
            Model::Linear(model.with_presence(presence))
        }
        Layout::Forest {
            class_count,
            feature_count,
        } => Model::Forest(Forest::new(source.trees()?, class_count, feature_count)?),
        Layout::Vote { voting, members } => {
            // Before any is rebuilt, since each one searches the arrays.
            let is_flat = !members
                .iter()
                .any(|member| matches!(member, Layout::Vote { .. }));
            require_model(
                is_flat && members.len() <= MAX_MEMBERS,
                "a vote is nested or too large",
            )?;
            let weights = source.floats("weights")?;
            let member = |(place, layout)| rebuild(layout, &format!("{prefix}{place}."), arrays);
            Model::Vote(Vote::new(
                members
                    .into_iter()
                    .enumerate()
                    .map(member)
                    .collect::<Result<_>>()?,
                weights,
                voting,
            )?)
        }
        Layout::KernelSvm {
            class_count,
            kernel,
        } => {
            let (coefficients, bias) = (source.floats("coefficients")?, source.floats("bias")?);
            let exemplars = source.exemplars(class_count)?;
            Model::KernelSvm(
                KernelSvm {
                    function: kernel,
                    exemplars,
                    class_count,
                    coefficients,
                    bias,
                }
                .validated()?,
            )
        }
        Layout::GaussianBayes {} => {
            let (means, variances) = (source.floats("means")?, source.floats("variances")?);
            Model::GaussianBayes(GaussianBayes::new(
                means,
                variances,
                source.floats("priors")?,
            )?)
        }
        Layout::Neighbours {
            class_count,
            k,
            metric,
            weights,
        } => {
            let exemplars = source.exemplars(class_count)?;
            Model::Neighbours(
                Neighbours {
                    exemplars,
                    class_count,
                    k,
                    metric,
                    weights,
                }
                .validated()?,
            )
        }
    })
}

/// The arrays not yet used, as one model of a vote sees them.
struct Source<'a> {
    prefix: &'a str,
    arrays: &'a mut Vec<(String, Array)>,
}

impl Source<'_> {
    fn take(&mut self, name: &str) -> Option<Array> {
        let place = self
            .arrays
            .iter()
            .position(|(key, _)| key.strip_prefix(self.prefix) == Some(name))?;
        Some(self.arrays.swap_remove(place).1)
    }

    fn missing(&self, name: &str, kind: &str) -> Error {
        Error::InvalidModel(format!("it has no {kind} array \"{}{name}\"", self.prefix))
    }

    fn floats(&mut self, name: &str) -> Result<Vec<f32>> {
        match self.take(name) {
            Some(Array::F32(values)) => Ok(values),
            _ => Err(self.missing(name, "f32")),
        }
    }

    fn indices(&mut self, name: &str) -> Result<Vec<u32>> {
        match self.take(name) {
            Some(Array::U32(values)) => Ok(values),
            _ => Err(self.missing(name, "u32")),
        }
    }

    /// Where each part of an array of `total` starts, and the end, from the parts' lengths.
    fn starts(&mut self, name: &str, total: usize) -> Result<Vec<usize>> {
        let mut end = 0_usize;
        let ends = self.indices(name)?.into_iter().map(|length| {
            end = end.saturating_add(length as usize);
            end
        });
        let starts = std::iter::once(0).chain(ends).collect();
        require_model(
            end == total,
            &format!("`{name}` does not sum to the length that it divides"),
        )?;
        Ok(starts)
    }

    fn trees(&mut self) -> Result<Vec<Tree>> {
        let (features, targets) = (self.indices("features")?, self.indices("targets")?);
        let (thresholds, mixtures) = (self.floats("thresholds")?, self.floats("mixtures")?);
        let node_starts = self.starts("node_counts", features.len())?;
        let mixture_starts = self.starts("mixture_lengths", mixtures.len())?;
        let agree = [targets.len(), thresholds.len()] == [features.len(); 2]
            && node_starts.len() == mixture_starts.len();
        require_model(agree, "the forest's arrays disagree in length")?;
        let node = |at: usize| Node {
            feature: features[at],
            threshold: thresholds[at],
            target: targets[at],
        };
        let tree = |(nodes, shares): (&[usize], &[usize])| Tree {
            nodes: (nodes[0]..nodes[1]).map(node).collect(),
            mixtures: mixtures[shares[0]..shares[1]].to_vec(),
        };
        Ok(node_starts
            .windows(2)
            .zip(mixture_starts.windows(2))
            .map(tree)
            .collect())
    }

    fn exemplars(&mut self, class_count: usize) -> Result<Exemplars> {
        let (rows, values) = (self.indices("rows")?, self.floats("values")?);
        let starts = self.starts("column_lengths", rows.len())?;
        Exemplars::new(
            Columns {
                starts,
                rows,
                values,
            },
            self.indices("labels")?,
            class_count,
        )
    }
}
