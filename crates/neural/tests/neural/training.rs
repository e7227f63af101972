//! The trainer.

use std::sync::Mutex;

use mashair_neural::candle_core::{DType, Device, Tensor};
use mashair_neural::{
    CandleNetwork, ClassWeights, Mode, Monitor, Network, NetworkConfig, Pretrained, Result,
    Sequences, TrainingSet,
};
use rayon::prelude::*;

use crate::common::{
    ROWS, accuracy, assert_close, config, fit, go_on, numbers, recipes, task, with,
};
use crate::pytorch::cross_entropy;

fn small_scm(training: &str) -> NetworkConfig {
    config(&format!(
        "embedding_size = 8
         length = 8
         architecture = {{ kind = 'scm', filters = [16], dense_units = 8, dropout = 0.0 }}
         training = {{ {training} }}"
    ))
}

#[test]
fn every_recipe_learns() {
    let (training, unseen) = (task(320, 1), task(200, 2));
    for mut config in recipes() {
        config.length = 14;
        config.training.epochs = Some(8);
        config.training.batch_size = 32;
        let trained = fit(&config, &training, 1);
        let accuracy = accuracy(&trained.network, &unseen);
        assert!(accuracy > 0.9, "{:?}: {accuracy}", config.architecture);
        let best: Vec<_> = trained.history.iter().filter(|epoch| epoch.best).collect();
        assert!(matches!(best[..], [last] if last.epoch == 8 && last.validation_loss.is_none()));
    }
}

#[test]
fn a_seed_gives_the_same_weights_on_any_threads_and_nested_in_a_pool() {
    let data = task(150, 3);
    let pool = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    for mut config in recipes() {
        config.training.epochs = Some(1);
        let weights = |seed| fit(&config, &data, seed).network.weights();
        let alone = pool(1).install(|| weights(1));
        let nested: Vec<_> = pool(3).install(|| [1, 1, 2].into_par_iter().map(weights).collect());
        assert!(
            alone == nested[0] && alone == nested[1],
            "{:?}",
            config.architecture
        );
        assert!(alone != nested[2]);
    }
}

#[test]
fn early_stopping_restores_the_best_epoch() {
    // Labels that the texts barely predict, so that the network soon overfits.
    let mut data = task(300, 4);
    data.1[100..].copy_from_slice(&task(200, 5).1);
    for monitor in [Monitor::Loss, Monitor::Accuracy] {
        let mut config = small_scm("batch_size = 8, optimizer.learning_rate = 0.01");
        config.training.monitor = monitor;
        let trained = fit(&config, &data, 1);
        let best = trained.history.iter().find(|epoch| epoch.best).unwrap();
        assert_eq!(trained.history.len(), best.epoch + config.training.patience);
        assert!(trained.history.iter().all(|epoch| match monitor {
            Monitor::Loss => epoch.validation_loss >= best.validation_loss,
            Monitor::Accuracy => epoch.validation_accuracy <= best.validation_accuracy,
        }));
        config.training.max_epochs = best.epoch;
        assert!(fit(&config, &data, 1).network.weights() == trained.network.weights());
    }
}

#[test]
fn a_tiny_set_trains_on_all_its_rows() {
    for count in [1, 2, 30] {
        let trained = fit(&small_scm("max_epochs = 4"), &task(count, 6), 1);
        assert_eq!(trained.history.len(), 4);
        assert!(trained.history[3].best && trained.history[3].validation_accuracy.is_none());
    }
}

#[test]
fn batch_statistics_are_right_after_a_single_step() -> Result<()> {
    let data = task(60, 7);
    let network = fit(
        &small_scm("epochs = 1, optimizer.learning_rate = 0.1"),
        &data,
        1,
    )
    .network;
    let network = CandleNetwork::new(&network, &Device::Cpu, DType::F32)?;
    let stored = numbers(&network.forward(&data.0, Mode::Predict)?);
    let measured = numbers(&network.forward(&data.0, Mode::Train { seed: 0 })?);
    assert_close(&stored, &measured, 1e-5, "logits");
    Ok(())
}

#[test]
fn steps_match_adam_written_out_in_tensors() -> Result<()> {
    let data = task(50, 8);
    let mut config =
        config("embedding_size = 6\narchitecture = { kind = 'lstm', units = 4, dropout = 0.0 }");
    config.length = 6;
    config.training.epochs = Some(5);
    let start = Network::untrained(&config, 3, ROWS, 1)?;
    let (rows, vectors): (Vec<u32>, _) = ((0..ROWS as u32).collect(), start.weights().remove(0).2);
    let pretrained = Some(Pretrained {
        rows: &rows,
        vectors: &vectors,
        frozen: false,
    });
    let set = with(TrainingSet::new(&data.0, &data.1, 3, ROWS), |it| {
        it.pretrained = pretrained
    });
    let trained = config.fit(&set, 1, &go_on)?;

    let network = CandleNetwork::new(&start, &Device::Cpu, DType::F64)?;
    let zeros = network
        .variables()
        .iter()
        .map(|(_, weight)| weight.zeros_like().unwrap());
    let mut moments: Vec<(Tensor, Tensor)> = zeros.clone().zip(zeros).collect();
    for (step, epoch) in (1..).zip(&trained.history) {
        let loss = cross_entropy(&network.forward(&data.0, Mode::Predict)?, &data.1)?;
        assert_close(&[epoch.train_loss], &numbers(&loss), 1e-6, "loss");
        let gradients = loss.backward()?;
        for ((name, weight), (mean, square)) in network.variables().iter().zip(&mut moments) {
            // An embedding row takes its whole move at once, which is Adam without momentum.
            let beta1 = if name == "embedding" { 0.0 } else { 0.9_f64 };
            let gradient = gradients.get(weight).unwrap().detach();
            *mean = ((&*mean * beta1)? + (&gradient * (1.0 - beta1))?)?;
            *square = ((&*square * 0.999)? + (gradient.sqr()? * 0.001)?)?;
            let rate = 0.001 * (1.0 - 0.999_f64.powi(step)).sqrt() / (1.0 - beta1.powi(step));
            weight.set(&weight.sub(&((&*mean / (square.sqrt()? + 1e-7)?)? * rate)?)?)?;
        }
    }
    for ((name, _, found), (_, expected)) in
        trained.network.weights().iter().zip(network.variables())
    {
        let found: Vec<f64> = found.iter().map(|&value| value.into()).collect();
        assert_close(&found, &numbers(expected), 1e-5, name);
    }
    Ok(())
}

#[test]
fn class_weights_set_the_odds_of_an_uninformative_text() {
    let mut texts = Sequences::new();
    (0..40).for_each(|_| texts.push_ids([0]));
    let labels: Vec<u32> = (0..40).map(|text| u32::from(text < 10)).collect();
    let mut config =
        config("embedding_size = 2\narchitecture = { kind = 'rnn', units = 2, dropout = 0.0 }");
    config.training.epochs = Some(200);
    config.training.optimizer.learning_rate = 0.02;
    for (weights, odds) in [
        (ClassWeights::None, 3.0),
        (ClassWeights::Balanced, 1.0),
        (ClassWeights::List(vec![1.0, 6.0]), 0.5),
    ] {
        config.training.class_weights = weights;
        let trained = config
            .fit(&TrainingSet::new(&texts, &labels, 2, 1), 1, &go_on)
            .unwrap();
        let logits = trained.network.logits(&texts).unwrap();
        assert_close(
            &[f64::from(logits[0] - logits[1]).exp()],
            &[odds],
            0.03,
            "odds",
        );
    }
}

#[test]
fn only_frozen_and_unused_rows_stay_as_they_start() {
    let (texts, labels) = task(100, 9);
    for frozen in [true, false] {
        let pretrained = Some(Pretrained {
            rows: &[1],
            vectors: &[0.25; 8],
            frozen,
        });
        let set = with(TrainingSet::new(&texts, &labels, 3, ROWS + 1), |it| {
            it.pretrained = pretrained
        });
        let table = |settings| {
            small_scm(settings)
                .fit(&set, 1, &go_on)
                .unwrap()
                .network
                .weights()
                .remove(0)
                .2
        };
        let (earlier, table) = (table("epochs = 1"), table("epochs = 2"));
        assert_ne!(table[..8], earlier[..8]);
        assert_eq!(table[8..16] == [0.25; 8], frozen);
        assert!(table[8..16].iter().all(|value| (value - 0.25).abs() < 0.01));
        assert_eq!(table[ROWS * 8..], [0.0; 8]);
    }
}

#[test]
fn texts_with_no_known_words_still_train() {
    let mut texts = Sequences::new();
    (0..5).for_each(|_| texts.end_text());
    for mut config in crate::common::small_configs() {
        config.training.epochs = Some(3);
        let trained = config
            .fit(&TrainingSet::new(&texts, &[1; 5], 2, 0), 1, &go_on)
            .unwrap();
        let logits = trained.network.logits(&texts).unwrap();
        assert!(logits[1] > logits[0], "{config:?}");
    }
}

#[test]
fn progress_rises_to_one() {
    let (texts, labels) = task(100, 10);
    let seen = Mutex::new(Vec::new());
    let progress = |done| {
        seen.lock().unwrap().push(done);
        go_on(done)
    };
    small_scm("epochs = 2")
        .fit(&TrainingSet::new(&texts, &labels, 3, ROWS), 1, &progress)
        .unwrap();
    assert_eq!(*seen.lock().unwrap(), [0.0, 0.25, 0.5, 0.75, 1.0]);
}
