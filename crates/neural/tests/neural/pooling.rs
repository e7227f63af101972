//! The public pooling module.

use mashair_neural::candle_core::{DType, Device, Module, Tensor, Var};
use mashair_neural::{Pool, Pooling};

use crate::common::{assert_close, numbers};

/// The output, and the gradient of its values weighted 1, 2, 3...
fn run(pool: Pool, input: &Tensor, dtype: DType) -> (Vec<f64>, Vec<f64>) {
    let input = Var::from_tensor(&input.to_dtype(dtype).unwrap()).unwrap();
    let output = pool.forward(&input).unwrap().flatten_all().unwrap();
    let weights = Tensor::arange(1, 1 + output.elem_count() as u32, &Device::Cpu).unwrap();
    let weighted = (&output * weights.to_dtype(dtype).unwrap()).unwrap();
    let gradients = weighted.sum_all().unwrap().backward().unwrap();
    (numbers(&output), numbers(gradients.get(&input).unwrap()))
}

#[test]
fn the_first_of_tied_positions_takes_the_gradient() {
    let input = Tensor::new(&[[[4.0], [4.0], [1.0], [3.0], [9.0]]], &Device::Cpu).unwrap();
    for (pooling, output, gradient) in [
        (Pooling::Mma, [4.0, 2.5], [0.75, 0.25, 0.5, 1.5, 0.0]),
        (Pooling::Max, [4.0, 3.0], [1.0, 0.0, 0.0, 2.0, 0.0]),
        (Pooling::Average, [4.0, 2.0], [0.5, 0.5, 1.0, 1.0, 0.0]),
        (Pooling::Min, [4.0, 1.0], [1.0, 0.0, 2.0, 0.0, 0.0]),
    ] {
        for dtype in [DType::F32, DType::F64] {
            let expected = (output.to_vec(), gradient.to_vec());
            assert_eq!(
                run(Pool::new(pooling, 2), &input, dtype),
                expected,
                "{pooling:?}"
            );
        }
    }
}

#[test]
fn every_window_matches_the_plain_form_in_both_layouts() {
    let mut random = fastrand::Rng::with_seed(1);
    // Few distinct values, so that ties are common.
    let values = (0..3 * 17 * 19)
        .map(|_| f64::from(random.i8(-2..3)))
        .collect();
    let input = Tensor::from_vec(values, (3, 17, 19), &Device::Cpu).unwrap();
    for pooling in Pooling::ALL {
        for window in 1..=17 {
            let pool = Pool::new(pooling, window);
            for pool in [pool, pool.channels_first()] {
                let (kernel, plain) =
                    (run(pool, &input, DType::F32), run(pool, &input, DType::F64));
                assert_close(&kernel.0, &plain.0, 1e-5, &format!("{pool:?}"));
                assert_close(&kernel.1, &plain.1, 1e-3, &format!("{pool:?} gradient"));
            }
        }
    }
}

#[test]
fn channels_first_pools_the_last_axis() {
    let input = Tensor::new(
        &[[[1f32, 2.0, 5.0, 3.0], [0.0, -1.0, 7.0, 8.0]]],
        &Device::Cpu,
    )
    .unwrap();
    let output = Pool::new(Pooling::Max, 2)
        .channels_first()
        .forward(&input)
        .unwrap();
    assert_eq!(output.to_vec3::<f32>().unwrap(), [[[2.0, 5.0], [0.0, 8.0]]]);
}

#[test]
fn masked_positions_stay_infinite_and_nan_shows() {
    const MASK: f64 = f64::NEG_INFINITY;
    let input = Tensor::new(
        &[[[MASK], [2.0], [MASK], [MASK], [1.0], [f64::NAN]]],
        &Device::Cpu,
    )
    .unwrap();
    for dtype in [DType::F32, DType::F64] {
        let (output, _) = run(Pool::new(Pooling::Max, 2), &input, dtype);
        assert!(
            output[..2] == [2.0, MASK] && output[2].is_nan(),
            "{output:?}"
        );
    }
}

#[test]
fn bad_windows_shapes_and_types_are_errors() {
    let zeros = |shape: &[usize], dtype| Tensor::zeros(shape, dtype, &Device::Cpu).unwrap();
    let pool = |window, input| Pool::new(Pooling::Mma, window).forward(&input);
    assert!(pool(0, zeros(&[2, 4, 3], DType::F32)).is_err());
    assert!(pool(5, zeros(&[2, 4, 3], DType::F32)).is_err());
    assert!(pool(2, zeros(&[4, 3], DType::F32)).is_err());
    assert!(pool(2, zeros(&[2, 4, 3], DType::U32)).is_err());
    assert_eq!(
        pool(2, zeros(&[0, 4, 3], DType::F32)).unwrap().dims(),
        [0, 2, 3]
    );
    assert_eq!(
        pool(2, zeros(&[2, 4, 0], DType::F32)).unwrap().dims(),
        [2, 2, 0]
    );
}
