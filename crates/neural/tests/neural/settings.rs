//! Settings as TOML and JSON.

use mashair_neural::{Architecture, ClassWeights, Lstm, Network, NetworkConfig, Scm};

use crate::common::{config, recipes, texts, with};

#[test]
fn a_kind_alone_is_its_recipe() {
    for (kind, recipe) in ["scm", "cnn", "lstm", "rnn", "cnn-lstm"]
        .into_iter()
        .zip(recipes())
    {
        assert_eq!(config(&format!("architecture.kind = '{kind}'")), recipe);
        assert_eq!(config(&toml::to_string(&recipe).unwrap()), recipe);
        let json = serde_json::to_string(&recipe).unwrap();
        assert_eq!(
            serde_json::from_str::<NetworkConfig>(&json).unwrap(),
            recipe
        );
    }
    assert_eq!(config(""), NetworkConfig::scm());
}

#[test]
fn a_partial_table_changes_only_its_keys() {
    let mut expected = NetworkConfig::lstm();
    expected.length = 80;
    expected.architecture = Architecture::Lstm(with(Lstm::default(), |it| it.bidirectional = true));
    expected.training.class_weights = ClassWeights::List(vec![1.0, 2.5]);
    expected.training.optimizer.learning_rate = 0.01;
    let text = "length = 80
        architecture = { kind = 'lstm', bidirectional = true }
        training = { class_weights.given = [1, 2.5], optimizer.learning_rate = 0.01 }";
    assert_eq!(config(text), expected);

    let mut expected = NetworkConfig::scm();
    expected.training.epochs = Some(2);
    assert_eq!(config("training.epochs = 2"), expected);
}

#[test]
fn misspelt_keys_are_refused_by_name() {
    for (text, key) in [
        ("lenght = 3", "lenght"),
        ("architecture = { kind = 'lstm', filters = 3 }", "filters"),
        ("architecture.kind = 'gru'", "gru"),
        ("training.batch = 3", "batch"),
        ("training.optimizer.rate = 3", "rate"),
    ] {
        let error = toml::from_str::<NetworkConfig>(text).unwrap_err();
        assert!(error.message().contains(key), "{error}");
    }
}

#[test]
fn the_sudanese_papers_kernels_and_windows_all_run() {
    for kernel_size in [3, 5, 7, 10] {
        for pool_size in [2, 4, 6, 8, 16] {
            let scm = with(Scm::default(), |it| {
                it.filters = vec![8; 4];
                it.kernel_size = kernel_size;
                it.pool_size = pool_size;
            });
            let config = with(NetworkConfig::new(Architecture::Scm(scm)), |it| {
                it.length = 80;
                it.embedding_size = 100;
            });
            let network = Network::untrained(&config, 10, crate::common::ROWS, 1).unwrap();
            assert_eq!(network.logits(&texts([9, 90], 1)).unwrap().len(), 20);
        }
    }
}
