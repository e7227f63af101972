//! One step of one text in a recurrent layer.

use crate::kernel::vector::{self, sigmoid, tanh, vectorised};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cell {
    /// `h = tanh(sum)`.
    Simple,
    /// Gates in the order input, forget, candidate, output, as in Keras and PyTorch.
    Lstm,
}

impl Cell {
    pub fn gates(self) -> usize {
        match self {
            Self::Simple => 1,
            Self::Lstm => 4,
        }
    }

    /// Turns the sums in `gates` into activations, and moves `memory` and `state` on a step.
    pub(super) fn forward(self, gates: &mut [f32], memory: &mut [f32], state: &mut [f32]) {
        if self == Self::Simple {
            vector::update(
                state,
                gates,
                #[inline(always)]
                |_, sum| tanh(sum),
            );
            return gates.copy_from_slice(state);
        }
        let units = state.len();
        // As tanh x = 2 sigmoid 2x - 1, one long loop serves all four gates.
        gates[2 * units..3 * units]
            .iter_mut()
            .for_each(|sum| *sum *= 2.0);
        vectorised(
            #[inline(always)]
            move || {
                for gate in gates.iter_mut() {
                    *gate = sigmoid(*gate);
                }
                let [input, forget, candidate, output] = quarters(gates);
                step(input, forget, candidate, output, memory, state);
            },
        );
    }

    /// Turns the activations in `gates` into the gradients of their sums, and moves `of_memory`
    /// back a step. `before` and `after` are the memory on each side of the step.
    pub(super) fn backward(
        self,
        gates: &mut [f32],
        [before, after]: [&[f32]; 2],
        of_state: &[f32],
        of_memory: &mut [f32],
    ) {
        if self == Self::Simple {
            return vector::update(gates, of_state, |state, gradient| {
                gradient * (1.0 - state * state)
            });
        }
        vectorised(
            #[inline(always)]
            move || {
                let [input, forget, candidate, output] = quarters(gates);
                unstep_output(output, after, of_state, of_memory);
                unstep_memory(input, forget, candidate, before, of_memory);
            },
        );
    }
}

#[inline(always)]
fn quarters(gates: &mut [f32]) -> [&mut [f32]; 4] {
    let units = gates.len() / 4;
    let (first, second) = gates.split_at_mut(2 * units);
    let ((a, b), (c, d)) = (first.split_at_mut(units), second.split_at_mut(units));
    [a, b, c, d]
}

// The loops below are functions because slices that are separate arguments are known not to
// overlap, which vectorisation needs.

#[inline(always)]
fn step(
    input: &[f32],
    forget: &[f32],
    candidate: &mut [f32],
    output: &[f32],
    memory: &mut [f32],
    state: &mut [f32],
) {
    let gates = input.iter().zip(forget).zip(candidate).zip(output);
    for ((((input, forget), candidate), output), (memory, state)) in
        gates.zip(memory.iter_mut().zip(state))
    {
        *candidate = 2.0 * *candidate - 1.0;
        *memory = forget * *memory + input * *candidate;
        *state = output * tanh(*memory);
    }
}

#[inline(always)]
fn unstep_output(output: &mut [f32], after: &[f32], of_state: &[f32], of_memory: &mut [f32]) {
    for (((output, &after), of_state), of_memory) in
        output.iter_mut().zip(after).zip(of_state).zip(of_memory)
    {
        let shown = tanh(after);
        *of_memory += of_state * *output * (1.0 - shown * shown);
        *output = of_state * shown * *output * (1.0 - *output);
    }
}

#[inline(always)]
fn unstep_memory(
    input: &mut [f32],
    forget: &mut [f32],
    candidate: &mut [f32],
    before: &[f32],
    of_memory: &mut [f32],
) {
    let gates = input.iter_mut().zip(forget).zip(candidate);
    for (((input, forget), candidate), (before, of_memory)) in
        gates.zip(before.iter().zip(of_memory))
    {
        let (i, f, c, gradient) = (*input, *forget, *candidate, *of_memory);
        *input = gradient * c * i * (1.0 - i);
        *forget = gradient * before * f * (1.0 - f);
        *candidate = gradient * i * (1.0 - c * c);
        *of_memory = gradient * f;
    }
}
