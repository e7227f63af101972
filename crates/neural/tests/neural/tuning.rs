//! The candle trainer against the packed one, and the choice of a device.

use mashair_neural::{Device, Pretrained, TrainingSet, no_progress};

use crate::common::{ROWS, assert_close, small_configs, task};

/// With the `cuda` or `metal` feature, this runs on that GPU as well.
#[test]
fn the_candle_trainer_learns_what_the_packed_trainer_does() {
    let (texts, labels) = task(200, 1);
    let mut set = TrainingSet::new(&texts, &labels, 3, ROWS);
    set.pretrained = Some(Pretrained {
        rows: &[4],
        vectors: &[0.5; 5],
        frozen: true,
    });
    let devices = [Device::Cpu, Device::Cuda, Device::Metal].map(Device::open);
    for mut config in small_configs() {
        config.training.batch_size = 50;
        config.training.optimizer.embedding_rate = 3.0;
        // A gradient that is truly zero must not be blown up from rounding to a whole step.
        config.training.optimizer.epsilon = 1e-4;
        // Batch normalisation keeps its statistics in another way while it validates.
        if matches!(config.architecture, mashair_neural::Architecture::Scm(_)) {
            config.training.epochs = Some(2);
        }
        config.training.max_epochs = 2;
        let packed = config.fit(&set, 7, &no_progress).unwrap();
        for device in devices.iter().flatten() {
            let tuned = config.fit_on(device, &set, 7, &no_progress).unwrap();
            let what = format!("{device:?} {:?}", config.architecture);
            let [found, expected] = [&tuned, &packed].map(|trained| {
                let weights = trained.network.weights().into_iter().flat_map(|w| w.2);
                let losses = trained
                    .history
                    .iter()
                    .flat_map(|epoch| [epoch.train_loss, epoch.validation_loss.unwrap_or(0.0)]);
                losses.chain(weights.map(f64::from)).collect::<Vec<_>>()
            });
            assert_close(&found, &expected, 1e-4, &what);
            assert_eq!(tuned.network.weights()[0].2[20..25], [0.5; 5]);
        }
    }
}

#[test]
fn a_missing_device_is_an_error() {
    // No machine has both.
    let errors = ["cuda", "metal"].map(|name| name.parse::<Device>().unwrap().open().err());
    let error = errors.into_iter().flatten().next().unwrap().to_string();
    assert!(error.contains("is not available"), "{error}");
    assert!("tpu".parse::<Device>().is_err());
}
