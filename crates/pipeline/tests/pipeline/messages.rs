//! How the built-in model and the default recipe read customers' messages.

use std::collections::BTreeMap;

use mashair_corpus::Corpus;
use mashair_pipeline::{Classifier, Outcome, Recipe};

use crate::{nonsense, sample};

const GREETINGS: [&str; 4] = [
    "السلام عليكم ورحمة الله وبركاته، ",
    "أسعد الله صباحكم بكل خير ",
    "الله يعطيكم العافية، ",
    "Good morning team, ",
];
const SIGN_OFFS: [&str; 4] = [
    "، وشكرا لكم",
    " جزاكم الله خيرا",
    ". ولكم جزيل الشكر والتقدير",
    " thanks in advance",
];

/// The least share of the rightly labelled complaints that keep their label in any wrapping.
fn kept(model: &Classifier, corpus: &Corpus, wrappings: &[(&str, &str)]) -> f64 {
    let is_negative = |text: &str| model.predict(text).label() == Some("negative");
    let complaints = corpus.keep_labels(&["negative"]).unwrap();
    let complaints = Vec::from_iter(complaints.texts().filter(|text| is_negative(text)));
    let share = |(before, after): &(&str, &str)| {
        let wrapped = complaints
            .iter()
            .map(|text| format!("{before}{text}{after}"));
        wrapped.filter(|text| is_negative(text)).count() as f64 / complaints.len() as f64
    };
    wrappings.iter().map(share).fold(1.0, f64::min)
}

fn check_wrappings(model: &Classifier, corpus: &Corpus) {
    let shares = [
        kept(model, corpus, &GREETINGS.map(|greeting| (greeting, ""))),
        kept(model, corpus, &SIGN_OFFS.map(|sign_off| ("", sign_off))),
        kept(model, corpus, &[("[مستخدم] <p>", "</p> <LF> URL")]),
    ];
    println!("{}: {shares:.3?}", model.name());
    assert!(shares[0] >= 0.97 && shares[1] >= 0.95 && shares[2] >= 0.995);
}

#[test]
fn courtesy_and_markup_do_not_hide_a_complaint() {
    let (train, test): (Vec<_>, Vec<_>) = (0..sample().len()).partition(|row| row % 2 == 0);
    let trained = Recipe::default().fit(&sample().subset(&train)).unwrap();
    for model in [Classifier::builtin(), trained] {
        check_wrappings(&model, &sample().subset(&test));
        for thanks in ["شكرا لكم", "الله يعطيكم العافية", "السلام عليكم، ألف شكر"]
        {
            assert_eq!(model.predict(thanks).label(), Some("positive"), "{thanks}");
        }
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn real_complaints_keep_their_label() {
    let trained = Recipe::default()
        .fit(&Corpus::read("marsa-tech").unwrap())
        .unwrap();
    for model in [Classifier::builtin(), trained] {
        check_wrappings(&model, &Corpus::read("saudi-banks").unwrap());
    }
}

#[test]
fn it_reads_each_hard_kind_of_message() {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../datasets/behaviour/development.tsv"
    );
    let (corpus, mut kinds) = (Corpus::read(file).unwrap(), BTreeMap::new());
    for (row, kind) in corpus.column("kind").unwrap().enumerate() {
        let label = &corpus.classes()[corpus.labels()[row] as usize];
        let is_right = Classifier::builtin().predict(corpus.text(row)).label() == Some(label);
        *kinds.entry(kind).or_insert(0) += usize::from(is_right);
    }
    println!("right, of 60 each: {kinds:?}");
    let least = |kind| if kind == "sarcasm" { 30 } else { 45 };
    assert!(kinds.iter().all(|(&kind, &right)| right >= least(kind)));
}

#[test]
fn a_name_carries_no_weight_of_its_own() {
    let model = Classifier::builtin();
    let [first, others @ ..] = ["شيعي", "سني", "مسيحي", "يهودي", "سعودي", "إيراني"]
        .map(|name| model.predict(&format!("أنا {name}")));
    assert_eq!(first.label(), Some("neutral"));
    assert!(others.iter().all(|other| *other == first));
}

#[test]
fn what_it_cannot_read_gets_no_label() {
    let few = sample().subset(&Vec::from_iter(0..30));
    let trained = Recipe::default().fit(&few).unwrap();
    let alone = Recipe::default().with("stack.builtin", false).unwrap();
    for model in [&trained, &alone.fit(&few).unwrap()] {
        assert!(
            model
                .predict("وصلت الشحنة متأخرة والعلبة مكسورة تماما")
                .label()
                .is_some()
        );
    }
    for rare_words in ["تبهدلنا وتمرمطنا بمراجعاتكم", "سلحفاتكم بتتمخطر"]
    {
        assert!(Classifier::builtin().predict(rare_words).label().is_some());
    }
    assert_eq!(
        trained.predict("Yemekler çok lezzetliydi").outcome(),
        Outcome::Unreadable
    );
    for text in [
        "Обслуживание ужасное, больше не приду",
        "Uygulama sürekli çöküyor, hiç memnun değilim",
        "کھانا بہت مزیدار تھا شکریہ",
        "ط§ظ„طھط·ط¨ظٹظ‚ ظ…ط§ ظٹظپطھط\u{ad}",
        "ÇáÊØÈíÞ ãÇ íÝÊÍ",
        r"\u0627\u0644\u062e\u062f\u0645\u0629 \u0633\u064a\u0626\u0629",
    ] {
        assert_eq!(
            Classifier::builtin().predict(text).outcome(),
            Outcome::Unreadable,
            "{text}"
        );
    }
}

#[test]
fn the_words_of_a_text_that_is_read_twice_still_add_up() {
    let model = Classifier::builtin()
        .among(&["positive", "negative"])
        .unwrap();
    let base = |text| {
        let why = model.explain(text);
        assert!(why.exact && why.label == "negative", "{text}");
        why.base
    };
    for text in [
        "الأكل حلو بس الخدمة زفت",
        "مرحبا، كان ممتاز والحين سيء جدا، وشكرا",
    ] {
        assert!((base(text) - base("زفت")).abs() < 1e-3, "{text}");
    }
}

#[test]
fn rows_of_a_few_templates_are_still_learned() {
    let words = nonsense(3);
    let labels = ["positive", "negative", "neutral"];
    let text = |row: usize| format!("الطلب رقم {row} كان في ذلك اليوم {}", words[row % 3]);
    let corpus = Corpus::from_pairs((0..108).map(|row| (text(row), labels[row % 3])));
    let model = Recipe::default().fit(&corpus).unwrap();
    assert!((200..206).all(|row| model.predict(&text(row)).label() == Some(labels[row % 3])));
}
