//! Throughput on ArSarcasm-v2's training tweets, on one thread.

use std::hint::black_box;
use std::path::Path;

use arabic_text::{Analyzer, AnalyzerConfig, Normalizer, Prayers, Stemmer, Tokens};
use criterion::{Criterion, Throughput};

const TWEETS: &str = "arsarcasm-v2/training_data.csv";

fn read_tweets() -> Option<Vec<String>> {
    let path = Path::new(&std::env::var_os("MASHAIR_DATA")?).join(TWEETS);
    let rows = csv::Reader::from_path(path).ok()?.into_records();
    rows.map(|row| Some(row.ok()?.get(0)?.to_owned())).collect()
}

fn configs() -> [(&'static str, AnalyzerConfig); 6] {
    let default = AnalyzerConfig::default;
    [
        ("default", default()),
        ("stop-words-kept", default().keep_stop_words()),
        (
            "punctuation-kept",
            default().keep_stop_words().keep_punctuation(),
        ),
        ("negation", default().mark_negation(true)),
        ("light10", default().with_stemmer(Stemmer::Light10)),
        ("khoja", default().with_stemmer(Stemmer::Khoja)),
    ]
}

fn throughput(criterion: &mut Criterion, tweets: &[String]) {
    let mut group = criterion.benchmark_group("analyze");
    group.throughput(Throughput::BytesDecimal(
        tweets.iter().map(|t| t.len() as u64).sum(),
    ));
    let mut bench = |name: &str, work: &mut dyn FnMut(&str) -> usize| {
        group.bench_function(name, |b| {
            b.iter(|| tweets.iter().map(|t| work(t)).sum::<usize>())
        });
    };
    for (name, config) in configs() {
        let analyzer = Analyzer::new(&config).unwrap();
        let mut tokens = Tokens::default();
        bench(name, &mut |tweet| {
            analyzer.analyze(tweet, &mut tokens);
            black_box(&tokens).len()
        });
    }
    let normalizer = Normalizer::default();
    bench("normalizer", &mut |tweet| normalizer.normalize(tweet).len());
    let prayers = Prayers::default();
    bench("prayers", &mut |tweet| prayers.occurs_in(tweet).into());
}

fn construction(criterion: &mut Criterion) {
    for stemmer in Stemmer::ALL {
        let config = AnalyzerConfig::default().with_stemmer(stemmer);
        criterion.bench_function(&format!("new/{stemmer}"), |b| {
            b.iter(|| Analyzer::new(&config))
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    match read_tweets() {
        Some(tweets) => throughput(&mut criterion, &tweets),
        None => eprintln!("Skipping throughput: set MASHAIR_DATA to a folder that holds {TWEETS}."),
    }
    construction(&mut criterion);
    criterion.final_summary();
}
