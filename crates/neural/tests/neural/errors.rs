//! Bad settings, sets and weights give errors that name the cause.

use std::ops::ControlFlow;

use mashair_neural::{Error, Network, Pretrained, Result, Sequences, TrainingSet, Weight};

use crate::common::{ROWS, config, go_on, random_network, small_configs, task, with};

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(
        message.contains(words),
        "`{message}` does not say `{words}`"
    );
}

#[test]
fn bad_settings_are_named() {
    let (texts, labels) = task(300, 1);
    let set = TrainingSet::new(&texts, &labels, 3, ROWS);
    for (text, words) in [
        (
            "length = 9",
            "length of 9 is too short for these kernels and pooling, which need 10",
        ),
        ("length = 4\narchitecture.kind = 'cnn'", "need 5"),
        ("length = 3\narchitecture.kind = 'cnn-lstm'", "need 4"),
        ("length = 0", "`length` is 0"),
        ("embedding_size = 9000000000000", "`embedding_size`"),
        ("embedding_dropout = 0.9999999999", "`embedding_dropout`"),
        ("architecture = { kind = 'scm', filters = [] }", "`filters`"),
        (
            "architecture = { kind = 'scm', pool_size = 0 }",
            "`pool_size`",
        ),
        (
            "architecture = { kind = 'cnn', kernel_sizes = [3, 0] }",
            "`kernel_sizes`",
        ),
        (
            "architecture = { kind = 'lstm', dropout = nan }",
            "`dropout` is NaN",
        ),
        ("architecture = { kind = 'rnn', units = 0 }", "`units`"),
        (
            "architecture = { kind = 'scm', filters = [8192, 8192], kernel_size = 20 }",
            "weights would hold",
        ),
        ("length = 10000\ntraining.batch_size = 300", "one batch"),
        ("training.batch_size = 0", "`batch_size`"),
        ("training.epochs = 0", "`epochs`"),
        ("training.validation_share = 1.0", "`validation_share`"),
        (
            "training.class_weights.given = [1, 2]",
            "expected 3 class weights",
        ),
        (
            "training.class_weights.given = [1, 2, -1]",
            "`class_weights`",
        ),
        ("training.optimizer.learning_rate = inf", "`learning_rate`"),
        ("training.optimizer.beta2 = 1", "`beta2`"),
    ] {
        assert_says(config(text).fit(&set, 1, &go_on), words);
    }
}

#[test]
fn bad_sets_are_named() {
    let (texts, labels) = task(10, 1);
    let set = TrainingSet::new(&texts, &labels, 3, ROWS);
    let given = |rows, vectors| {
        with(set, |it| {
            it.pretrained = Some(Pretrained {
                rows,
                vectors,
                frozen: false,
            })
        })
    };
    for (set, words) in [
        (
            TrainingSet::new(&Sequences::new(), &[], 3, ROWS),
            "no texts",
        ),
        (
            with(set, |it| it.labels = &[0]),
            "expected 10 labels, but found 1",
        ),
        (with(set, |it| it.groups = Some(&[0])), "expected 10 groups"),
        (with(set, |it| it.labels = &[3; 10]), "text 0 has label 3"),
        (with(set, |it| it.class_count = 0), "`class_count`"),
        (
            with(set, |it| it.embedding_rows = 0),
            "text 0 has embedding row",
        ),
        (
            with(set, |it| it.embedding_rows = usize::MAX),
            "weights would hold",
        ),
        (given(&[1], &[0.0; 4]), "expected 5 pretrained values"),
        (given(&[77], &[0.0; 5]), "row 77"),
        (given(&[1], &[f32::NAN; 5]), "row 1 must be finite"),
    ] {
        assert_says(small_configs()[0].fit(&set, 1, &go_on), words);
    }
}

#[test]
fn bad_texts_are_named() {
    let network = random_network(&small_configs()[0], 1);
    let logits = |bag: &[(u32, f32)]| {
        let mut texts = Sequences::new();
        texts.push_ids([1]);
        texts.push_position(bag.iter().copied());
        texts.end_text();
        network.logits(&texts)
    };
    assert_says(logits(&[(40, 1.0)]), "text 1 has embedding row 40");
    assert_says(
        logits(&[(2, f32::NAN)]),
        "text 1 has embedding row 2 with weight NaN",
    );
    assert_says(logits(&[(2, f32::MAX); 99]), "scores of text 1 overflowed");
}

#[test]
fn damaged_weights_are_named() {
    let config = &small_configs()[0];
    let rebuild = |damage: fn(&mut Vec<Weight>)| {
        let mut weights = random_network(config, 1).weights();
        damage(&mut weights);
        Network::from_weights(config, 3, ROWS, weights)
    };
    assert_says(
        rebuild(|all| drop(all.remove(1))),
        "`conv0.kernel` is missing",
    );
    assert_says(
        rebuild(|all| all.push(all[2].clone())),
        "`conv0.bias` is repeated",
    );
    assert_says(
        rebuild(|all| all[0].1 = vec![usize::MAX; 2]),
        "`embedding` has shape",
    );
    assert_says(rebuild(|all| all[2].2.push(0.0)), "has 10 values");
    assert_says(
        rebuild(|all| all[2].2[0] = f32::INFINITY),
        "NaN or infinity",
    );
    assert_says(
        rebuild(|all| all[10].2[0] = -1.0),
        "`norm.variance` holds a negative",
    );
}

#[test]
fn divergence_is_an_error() {
    let (texts, labels) = task(200, 1);
    for mut config in small_configs() {
        config.training.optimizer.learning_rate = 3e38;
        let result = config.fit(&TrainingSet::new(&texts, &labels, 3, ROWS), 1, &go_on);
        assert!(matches!(result, Err(Error::Diverged { .. })), "{result:?}");
    }
}

#[test]
fn progress_can_cancel() {
    let (texts, labels) = task(200, 1);
    let stop = |done| {
        if done > 0.0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let result = small_configs()[0].fit(&TrainingSet::new(&texts, &labels, 3, ROWS), 1, &stop);
    assert!(matches!(result, Err(Error::Cancelled)));
}
