use arabic_text::{AnalyzerConfig, Error, Khoja, Light10, RootRules, Stemmer, WordList};

use crate::{all_words, assert_tokens};

#[test]
fn light10_strips_one_prefix_and_each_suffix_in_turn() {
    let light10 = Light10::strict();
    for (word, stem) in [
        ("والمعلمون", "معلم"),
        ("للطالبات", "طالب"),
        ("مكتباتها", "مكتب"),
        ("سودانيه", "سودان"),
        ("وكتاب", "كتاب"),
        ("ورد", "ورد"),
        ("بارد", "بارد"),
        ("فندق", "فندق"),
        ("الي", "ال"),
        ("hotels", "hotels"),
    ] {
        assert_eq!(light10.stem(word), stem);
    }
}

#[test]
fn protected_words_can_be_added_or_switched_off() {
    let mut config = AnalyzerConfig::default().with_stemmer(Stemmer::Light10);
    config.protected_words.words.push("عُمان".into());
    assert_tokens(
        &config,
        &[("عمان تالله ولله هههههه", "عمان تالله ولله ههه")],
    );
    config.protected_words = WordList::empty();
    assert_tokens(&config, &[("عمان الله", "عم له")]);
    assert_eq!(Light10::protecting(["جدة"]).stem("جده"), "جده");
}

#[test]
fn khoja_finds_every_kind_of_root() {
    let khoja = Khoja::default();
    for (root, words) in [
        ("كتب", "كتب كاتب المكتبات فسيكتبونها بالكتابة كِتَابُهُمْ"),
        ("خدم", "الاستخدام مستخدمين بخدماتكم"),
        ("صدم", "اصطدم الاصطدام"),
        ("زحم", "ازدحام مزدحمة"),
        ("وصل", "وصل يصل الاتصال التوصيل وصول"),
        ("قول", "قال يقولون قائل مقالة قلنا"),
        ("بيع", "باع البائع مبيعات"),
        ("دعو", "يدعو الدعاء استدعى دعوة"),
        ("رمي", "رمى يرمي الرامي"),
        ("مدد", "يمد امتداد ممدود استمد"),
        ("سأل", "سؤال يسألون مسؤول أسئلة"),
        ("أكل", "يأكلون المأكولات"),
        ("قرأ", "قراءة يقرأ القارئ"),
        ("ترجم", "ترجمة المترجمون يترجم"),
        ("زلزل", "زلزال الزلازل"),
        ("أله", "الله والله بالله لله اللهم"),
    ] {
        for word in words.split(' ') {
            assert_eq!(khoja.root(word), Some(root), "{word}");
        }
    }
}

#[test]
fn the_revised_rules_mend_kinds_of_word_and_the_original_ones_stay() {
    let words = "يهتدون اشتروا المتقين الإيمان أيديهم ثياب الساعة القرية أيحسبون طائر";
    let mut config = all_words().with_stemmer(Stemmer::Khoja);
    assert_tokens(
        &config,
        &[(words, "هدي شري وقي امن يدي ثوب سوع قري حسب طير")],
    );
    config.root_rules = RootRules::Original;
    assert_tokens(
        &config,
        &[(words, "هدد شرر قين يمن ايد ثيب سعي قرر ايحسبون طور")],
    );
}

#[test]
fn every_root_of_the_revised_lists_is_in_the_dictionary() {
    let lists = [
        include_str!("../../data/khoja/familiar-roots.txt"),
        include_str!("../../data/khoja/forms.txt"),
        include_str!("../../data/khoja/nouns.txt"),
        include_str!("../../data/khoja/verbs.txt"),
    ];
    let roots: Vec<&str> = arabic_text::lexicon::roots().collect();
    let lines = lists
        .iter()
        .flat_map(|list| list.lines())
        .filter(|line| !line.starts_with('#'));
    for entry in lines
        .flat_map(str::split_whitespace)
        .filter(|entry| !entry.is_ascii())
    {
        assert!(roots.contains(&entry.split(':').next().unwrap()), "{entry}");
    }
}

#[test]
fn words_with_no_root_are_left_whole() {
    let khoja = Khoja::default();
    for word in [
        "",
        "ب",
        "\u{64F}",
        "الذين",
        "وعلى",
        "بفرنسا",
        "واشنطن",
        "hello",
        "كتب2",
        "😀😀",
    ] {
        assert_eq!(khoja.stem(word), word);
    }
}

#[test]
fn khoja_takes_a_users_dictionary() {
    let khoja = Khoja::new(["هكر", " كتب", ""]).unwrap();
    assert_eq!(
        ["تهكير", "مكتوب", "معلوم"].map(|word| khoja.stem(word)),
        ["هكر", "كتب", "معلوم"]
    );
    assert_eq!(
        Khoja::new(["مد"]).unwrap_err(),
        Error::InvalidRoot {
            root: "مد".into()
        }
    );
    assert_eq!(Khoja::new([""; 0]).unwrap().root("كتاب"), None);

    let mut config = all_words().with_stemmer(Stemmer::Khoja);
    config.roots.words.push("هكر".into());
    assert_tokens(
        &config,
        &[
            ("التهكير سؤال", "هكر سال"),
            (&"مكتوب ".repeat(600), ["كتب"; 600].join(" ").as_str()),
        ],
    );
}

#[test]
fn a_long_used_buffer_gives_the_roots_that_a_new_one_does() {
    use arabic_text::{Analyzer, AnalyzerConfig, Stemmer, Tokens, WordList};

    let full = AnalyzerConfig::default().with_stemmer(Stemmer::Khoja);
    let mut narrow = full.clone();
    narrow.roots = WordList::only(["كتب"]);
    let letters: Vec<char> = "الكتبدرسمون".chars().collect();
    let (mut rng, mut reused) = (fastrand::Rng::with_seed(5), Tokens::default());
    for config in [&full, &narrow, &full] {
        let analyzer = Analyzer::new(config).unwrap();
        for _ in 0..20_000 {
            let word: String = (0..rng.usize(2..6))
                .map(|_| letters[rng.usize(..letters.len())])
                .collect();
            analyzer.analyze(&word, &mut reused);
            assert_eq!(reused, analyzer.tokens(&word));
        }
    }
}
