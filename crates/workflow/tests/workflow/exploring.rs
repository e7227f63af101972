use mashair_corpus::{Corpus, LabelMap};
use mashair_workflow::explore::{Exploration, ExploreOptions};

use crate::{awkward_text, table};

fn explore(file: &str, by: Option<&str>) -> Exploration {
    let table = table("texts.csv", file);
    let labels = table.labels(&LabelMap::default()).unwrap();
    let mut options = ExploreOptions::default();
    options.by.extend(by.map(str::to_owned));
    Exploration::new(&table, labels.as_ref(), &options).unwrap()
}

#[test]
fn counts_labels_groups_and_terms() {
    let file = "text,label,shop\nخدمة العملاء بطيئة في الفرع,neg,North\nخدمة العملاء رائعة,pos,north \n\
        خدمه العملاء خدمة سيئة,neg,North\nخدمة، العملاء,,\n";
    let found = explore(file, Some("shop"));
    assert_eq!((found.rows, found.unlabelled), (4, 1));
    assert_eq!(
        found.labels,
        [("negative".to_owned(), 2), ("positive".to_owned(), 1)].into()
    );
    let groups = found
        .groups
        .iter()
        .map(|group| (group.name.as_str(), group.rows));
    assert_eq!(Vec::from_iter(groups), [("North", 3), ("(blank)", 1)]);
    let (word, bigram) = (&found.top_words[0], &found.top_bigrams[0]);
    assert_eq!(
        (word.text.as_str(), word.rows, word.positive, word.negative),
        ("خدمة", 4, 1, 2)
    );
    assert_eq!((bigram.text.as_str(), bigram.rows), ("خدمة العملاء", 3));
    assert_eq!(bigram.positive_rate, Some(1.0 / 3.0));
    assert!(found.top_words.iter().all(|word| word.text != "في"));
    let words = &found.lengths.words;
    assert_eq!(
        (words.min, words.max, words.mean, words.median),
        (2, 5, 3.5, 3.5)
    );
    assert_eq!(words.histogram, [0, 0, 1, 1, 1, 1]);
}

#[test]
fn measures_characters_words_and_sentences_without_labels() {
    let found = explore("text\nوصل في يوم. وصل ok 12$\n", None);
    assert!(found.labels.is_empty() && found.by_label.is_empty());
    let characters = &found.characters;
    assert_eq!(characters.total, 22);
    let shares = [
        characters.arabic_letters,
        characters.other_letters,
        characters.digits,
        characters.punctuation,
        characters.symbols,
    ];
    assert_eq!(shares, [11.0, 2.0, 2.0, 1.0, 1.0].map(|count| count / 22.0));
    let (words, sentences) = (&found.words, &found.sentences);
    assert_eq!(
        (
            words.total,
            words.distinct,
            words.stop_words,
            words.mean_length
        ),
        (5, 4, 0.2, 2.6)
    );
    assert_eq!(
        (
            sentences.total,
            sentences.mean_length,
            sentences.length_deviation
        ),
        (2, 2.5, 0.5)
    );
}

#[test]
fn near_copies_with_different_labels_are_a_conflict() {
    let file = "text,label\nالتطبيق يعلق,neg\nRT @a: التطبيق يعلق https://t.co/x,neg\nالتطبيـــق يعلق!!,pos\nتمام,pos\nتمام,pos\n";
    let copies = explore(file, None).duplicates;
    assert_eq!(
        (
            copies.distinct_texts,
            copies.repeated_rows,
            copies.conflicting_texts
        ),
        (2, 3, 1)
    );
    assert_eq!(copies.conflicts[0].lines, [2, 3, 4]);
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(5);
    let corpus = Corpus::from_pairs(
        (0..4_000).map(|row| (awkward_text(&mut random) + " ﷺ", ["pos", "neg"][row % 2])),
    );
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| Exploration::of_corpus(&corpus, &ExploreOptions::default()).unwrap())
    };
    assert_eq!(on(1), on(3));
    let empty = Exploration::of_corpus(&corpus.subset(&[]), &ExploreOptions::default()).unwrap();
    assert_eq!((empty.rows, empty.words.mean_length), (0, 0.0));
}
