//! LSTM and simple recurrences over packed texts.
//!
//! Texts run longest first, so those still going at any step are the first few, and a step is one
//! product over just them.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::convolution::project;
use super::packed::{Layout, Packed};
use super::{Cell, Pass, Slot};
use crate::kernel::{Matrix, View, add_product, product, transposed, vector};

/// The texts that one thread takes through all their steps.
const GROUP: usize = 32;

#[derive(Debug, Clone)]
pub(crate) struct Recurrent {
    pub cell: Cell,
    pub units: usize,
    /// Forwards, and perhaps backwards.
    pub directions: Vec<Direction>,
}

/// Its three weights lie side by side in this order, and so also form one matrix.
#[derive(Debug, Clone)]
pub(crate) struct Direction {
    /// Inputs × (gates × units).
    pub kernel: Slot,
    /// Units × (gates × units).
    pub recurrent: Slot,
    pub bias: Slot,
    pub reversed: bool,
}

/// A group of texts after its steps. Its rows go step by step, and text by text within a step.
struct Run {
    texts: Vec<usize>,
    /// The rows of each step.
    steps: Vec<Range<usize>>,
    /// The input row that each row read.
    sources: Vec<u32>,
    /// Activations; after the backward step, the gradients of their sums.
    gates: Matrix,
    /// The state and the memory before each row's step; empty when not recording.
    states: Matrix,
    memories: Matrix,
    /// The state and the memory after each text's last step.
    state: Matrix,
    memory: Matrix,
}

impl Run {
    /// What each row multiplied the weights by: its input, its state, and 1 for the bias.
    fn factors(&self, input: &Matrix) -> Matrix {
        let mut factors =
            Matrix::scratch(self.sources.len(), input.columns + self.states.columns + 1);
        for (row, &source) in self.sources.iter().enumerate() {
            let (read, rest) = factors.row_mut(row).split_at_mut(input.columns);
            let (state, one) = rest.split_at_mut(self.states.columns);
            read.copy_from_slice(input.row(source as usize));
            state.copy_from_slice(self.states.row(row));
            one.fill(1.0);
        }
        factors
    }
}

impl Recurrent {
    /// Each text's last state in each direction; zeros for an empty text.
    pub fn forward<'a>(&'a self, input: Packed, pass: &mut Pass<'a>) -> Packed {
        let (units, weights, recording) = (self.units, pass.weights, pass.is_recording());
        let Packed {
            values: input,
            layout,
        } = input;
        let mut order: Vec<usize> = (0..layout.texts()).collect();
        order.sort_by_key(|&text| Reverse(layout.text(text).len()));
        let groups = order.len().div_ceil(GROUP);

        let mut output = Matrix::zeros(1 + order.len(), self.directions.len() * units);
        let mut all_runs = Vec::new();
        for (index, direction) in self.directions.iter().enumerate() {
            let terms = project(&input, direction.kernel.of(weights));
            let runs: Vec<Run> = (0..groups)
                .into_par_iter()
                .map(|group| {
                    // Dealt in turn, so that the groups take equally long.
                    let texts = order.iter().copied().skip(group).step_by(groups).collect();
                    let mut run = self.schedule(texts, &layout, direction.reversed, recording);
                    self.run(&mut run, direction, &terms, weights);
                    run
                })
                .collect();
            for run in &runs {
                for (rank, &text) in run.texts.iter().enumerate() {
                    output.row_mut(1 + text)[index * units..][..units]
                        .copy_from_slice(run.state.row(rank));
                }
            }
            all_runs.push(runs);
        }

        pass.record(move |gradient, of_weights| {
            let mut of_input = Matrix::zeros(input.rows, input.columns);
            for (index, (direction, mut runs)) in self.directions.iter().zip(all_runs).enumerate() {
                let columns = self.cell.gates() * units;
                // gemm reads rows of whole vectors in place, and would copy others at every step.
                let width = units.next_multiple_of(vector::LANES);
                let recurrent = transposed(direction.recurrent.of(weights), columns, width);
                let kernel = transposed(direction.kernel.of(weights), columns, input.columns);
                let input = &*input;
                let results: Vec<(Matrix, Matrix)> = runs
                    .par_iter_mut()
                    .map(|run| {
                        self.unrun(run, &recurrent, &gradient, index * units);
                        let mut of_sources = Matrix::scratch(run.sources.len(), input.columns);
                        product(&mut of_sources, run.gates.view(), kernel.view());
                        (run.factors(input), of_sources)
                    })
                    .collect();
                let of_all = direction.kernel.through(direction.bias).zeroed(of_weights);
                for (run, (factors, of_sources)) in runs.iter().zip(&results) {
                    add_product(of_all, factors.view().transposed(), run.gates.view());
                    for (row, &source) in run.sources.iter().enumerate() {
                        vector::add(of_input.row_mut(source as usize), of_sources.row(row));
                    }
                }
            }
            of_input
        });
        Packed::new(
            output,
            Layout::in_order(1, std::iter::repeat_n(1, order.len())),
        )
    }

    fn schedule(&self, texts: Vec<usize>, layout: &Layout, reversed: bool, recording: bool) -> Run {
        let (mut steps, mut sources) = (Vec::new(), Vec::new());
        for step in 0..layout.text(texts[0]).len() {
            let start = sources.len();
            let going = texts
                .iter()
                .map(|&text| layout.text(text))
                .take_while(|rows| step < rows.len());
            sources.extend(going.map(|rows| {
                rows[if reversed {
                    rows.len() - 1 - step
                } else {
                    step
                }]
            }));
            steps.push(start..sources.len());
        }
        let kept = if recording { sources.len() } else { 0 };
        let gate_rows = if recording { kept } else { texts.len() };
        Run {
            gates: Matrix::scratch(gate_rows, self.cell.gates() * self.units),
            states: Matrix::scratch(kept, self.units),
            memories: Matrix::scratch(kept, self.units),
            state: Matrix::zeros(texts.len(), self.units),
            memory: Matrix::zeros(texts.len(), self.units),
            texts,
            steps,
            sources,
        }
    }

    fn run(&self, run: &mut Run, direction: &Direction, terms: &Matrix, weights: &[f32]) {
        let (units, columns) = (self.units, terms.columns);
        let recurrent = View::new(direction.recurrent.of(weights), columns);
        let recording = run.states.rows > 0;
        for rows in &run.steps {
            let size = rows.len() * units;
            if recording {
                run.states[rows.start * units..][..size].copy_from_slice(&run.state[..size]);
                run.memories[rows.start * units..][..size].copy_from_slice(&run.memory[..size]);
            }
            let first = if recording { rows.start } else { 0 };
            let gates = &mut run.gates[first * columns..][..rows.len() * columns];
            if rows.start == 0 {
                gates.fill(0.0);
            } else {
                product(gates, View::new(&run.state[..size], units), recurrent);
            }
            for (rank, gates) in gates.chunks_exact_mut(columns).enumerate() {
                let input = terms.row(run.sources[rows.start + rank] as usize);
                vector::add_combination(
                    gates,
                    [(1.0, input), (1.0, direction.bias.of(weights))].into_iter(),
                );
                self.cell
                    .forward(gates, run.memory.row_mut(rank), run.state.row_mut(rank));
            }
        }
    }

    /// Goes back through the steps, from the gradient of the last states at `offset` in `of_output`.
    fn unrun(&self, run: &mut Run, turned: &Matrix, of_output: &Matrix, offset: usize) {
        let (units, columns) = (self.units, run.gates.columns);
        let mut of_state = Matrix::zeros(run.texts.len(), turned.columns);
        let mut of_memory = Matrix::zeros(run.texts.len(), units);
        for (rank, &text) in run.texts.iter().enumerate() {
            of_state.row_mut(rank)[..units]
                .copy_from_slice(&of_output.row(1 + text)[offset..][..units]);
        }
        for rows in run.steps.iter().rev() {
            for (rank, row) in rows.clone().enumerate() {
                let memory = [run.memories.row(row), run.memory.row(rank)];
                self.cell.backward(
                    run.gates.row_mut(row),
                    memory,
                    of_state.row(rank),
                    of_memory.row_mut(rank),
                );
                run.memory
                    .row_mut(rank)
                    .copy_from_slice(run.memories.row(row));
            }
            if rows.start > 0 {
                let of_sums = View::new(
                    &run.gates[rows.start * columns..rows.end * columns],
                    columns,
                );
                product(
                    &mut of_state[..rows.len() * turned.columns],
                    of_sums,
                    turned.view(),
                );
            }
        }
    }
}
