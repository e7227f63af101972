//! LSTM and simple recurrences over packed texts.
//!
//! Texts run longest first, so those still going at any step are the first few, and a step is one
//! product over just them.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::convolution::{project, unproject};
use super::packed::{Layout, Packed};
use super::{Cell, Pass};
use crate::kernel::{Matrix, View, add_product, product, vector};
use crate::plan::Slot;

/// The texts that one thread takes through all their steps.
const GROUP: usize = 32;

#[derive(Debug, Clone)]
pub(crate) struct Recurrent {
    pub cell: Cell,
    pub units: usize,
    /// Forwards, and perhaps backwards.
    pub directions: Vec<Direction>,
}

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
                let turned = turn(direction.recurrent.of(weights), columns);
                runs.par_iter_mut()
                    .for_each(|run| self.unrun(run, &turned, &gradient, index * units));

                let of_recurrent = direction.recurrent.zeroed(of_weights);
                for run in &runs {
                    // The first step starts from zeros, which add nothing.
                    let first = run.steps.first().map_or(0, |step| step.end);
                    let states = View::new(&run.states[first * units..], units);
                    add_product(
                        of_recurrent,
                        states.transposed(),
                        View::new(&run.gates[first * columns..], columns),
                    );
                }
                let sources: Vec<u32> = runs.iter().flat_map(|run| &run.sources).copied().collect();
                let of_sums: Vec<&[f32]> = runs
                    .iter()
                    .flat_map(|run| run.gates.chunks_exact(columns))
                    .collect();
                let of_terms = Matrix::scatter(input.rows, columns, &sources, |row, sum| {
                    vector::add(sum, of_sums[row])
                });
                of_terms.add_rows_to(direction.bias.zeroed(of_weights));
                let part = unproject(&input, &of_terms, direction.kernel, weights, of_weights);
                vector::add(&mut of_input, &part);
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
                vector::add(gates, terms.row(run.sources[rows.start + rank] as usize));
                vector::add(gates, direction.bias.of(weights));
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

/// The transpose, with rows filled out to whole vectors. gemm reads that form in place, and would
/// copy any other at every step.
fn turn(matrix: &[f32], columns: usize) -> Matrix {
    const VECTOR: usize = 16;
    let mut turned = Matrix::zeros(columns, (matrix.len() / columns).next_multiple_of(VECTOR));
    for (block, rows) in matrix.chunks(VECTOR * columns).enumerate() {
        for column in 0..columns {
            let out = &mut turned.row_mut(column)[block * VECTOR..];
            for (out, &value) in out.iter_mut().zip(rows[column..].iter().step_by(columns)) {
                *out = value;
            }
        }
    }
    turned
}
