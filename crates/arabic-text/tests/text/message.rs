use arabic_text::ClauseRole::{self, Conceded, Courtesy, Greeting, Question, Statement};
use arabic_text::{Analyzer, AnalyzerConfig, MessageConfig};

fn config() -> AnalyzerConfig {
    let config = AnalyzerConfig::default().keep_stop_words();
    AnalyzerConfig {
        message: MessageConfig::all(),
        ..config.keep_punctuation().mark_negation(true)
    }
}

fn reader() -> impl Fn(&str) -> String {
    let analyzer = Analyzer::new(&config()).unwrap();
    move |text| analyzer.tokens(text).to_string()
}

#[test]
fn markup_leaves_no_trace() {
    let read = reader();
    for text in [
        "[مستخدم] ما عجبني [رابط]",
        "<b>ما</b> عجبني<br/>",
        "USER ما <LF> عجبني URL",
        "<a href=\"https://example.com/a\">ما</a>&nbsp;عجبني<!-- x -->",
        "&lt;p&gt;ما عجبني&lt;/p&gt; [URL]",
    ] {
        assert_eq!(read(text), "ما ¬عجبني", "{text}");
    }
    assert_eq!(
        read("<the app is bad> USERS [ممتاز]"),
        "< the app is bad > users [ ممتاز ]"
    );
}

#[test]
fn a_greeting_leaves_no_trace_unless_it_is_all_there_is() {
    let read = reader();
    for greeting in [
        "السلام عليكم ورحمة الله تعالى وبركاته،",
        "تحية طيبة، وبعد:",
        "صبـاح الخييير يا جماعة 🌹",
        "لو ما عليك أمر",
        "#صباح_الخير",
        "أسعد الله أوقاتكم بكل خير. لو سمحتوا",
        "Hello team,",
    ] {
        assert_eq!(
            read(&format!("{greeting} التطبيق واقف")),
            "التطبيق واقف",
            "{greeting}"
        );
        assert!(!read(greeting).is_empty());
    }
    assert_eq!(read("يا سلام على السرعة"), "يا سلام علي السرعه");
}

#[test]
fn every_name_gives_the_same_tokens() {
    let read = reader();
    for name in [
        "لمصر",
        "وبالسعودية",
        "للشيعة",
        "الولايات المتحدة",
        "مسيحيين",
        "Muslims",
    ] {
        assert_eq!(
            read(&format!("مش {name} ده كله هنا")),
            "مش ¬NAME ¬ده ¬كله هنا",
            "{name}"
        );
    }
}

#[test]
fn clauses_have_their_roles() {
    let analyzer = Analyzer::new(&config()).unwrap();
    let cases: [(&str, &[(&str, ClauseRole)]); 7] = [
        (
            "النت واقف، وشكرا لكم",
            &[("النت واقف", Statement), ("، وشكرا لكم", Courtesy)],
        ),
        (
            "شكرا على التوصيل السريع",
            &[("شكرا على التوصيل السريع", Statement)],
        ),
        (
            "يعطيكم العافية النت واقف",
            &[("يعطيكم العافية", Courtesy), ("النت واقف", Statement)],
        ),
        (
            "الفرع فاتح لو سمحت؟",
            &[("الفرع فاتح", Question), ("لو سمحت؟", Greeting)],
        ),
        (
            "كان حلو والحين زفت",
            &[("كان حلو", Conceded), ("والحين زفت", Statement)],
        ),
        (
            "الأكل حلو والمكان ضيق",
            &[("الأكل حلو", Statement), ("والمكان ضيق", Statement)],
        ),
        ("ريالين بس", &[("ريالين بس", Statement)]),
    ];
    for (text, expected) in cases {
        let tokens = analyzer.tokens(text);
        let clauses = tokens
            .clauses()
            .iter()
            .map(|c| (&text[c.span.clone()], c.role));
        assert_eq!(Vec::from_iter(clauses), expected);
    }
}

#[test]
fn any_text_has_ordered_clauses_and_the_same_tokens_under_frozen_settings() {
    let pieces = "شكرا|السلام عليكم|يا جماعة|بس|رغم|كان|الحين|مصر|ﷺ|#|_|،|؟|\n|🌹|<b>|<|&|;|[رابط]|ما|في|و| | | ";
    let (pieces, mut rng) = (
        Vec::from_iter(pieces.split('|')),
        fastrand::Rng::with_seed(5),
    );
    let without_stop_words = AnalyzerConfig {
        message: MessageConfig::all(),
        ..AnalyzerConfig::default()
    };
    for config in [config(), without_stop_words] {
        let [live, frozen] = [&config, &config.frozen()].map(|c| Analyzer::new(c).unwrap());
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(..10))
                .map(|_| pieces[rng.usize(..pieces.len())])
                .collect();
            let (tokens, mut end) = (live.tokens(&text), 0);
            assert_eq!(tokens, frozen.tokens(&text));
            for clause in tokens.clauses() {
                assert!(
                    end <= clause.span.end && text.get(clause.span.clone()).is_some(),
                    "{text:?}"
                );
                end = clause.span.end;
            }
        }
    }
}

#[test]
fn positions_have_gaps_and_names_are_no_stop_words() {
    let tokens = Analyzer::default().tokens("سلم علي على آية في البيت");
    let found = Vec::from_iter(tokens.iter().map(|token| (token.text, token.position)));
    assert_eq!(found, [("سلم", 0), ("علي", 1), ("ايه", 3), ("البيت", 5)]);
}

#[test]
fn the_users_stop_words_go_even_when_the_built_in_ones_stay() {
    let mut config = AnalyzerConfig::default().keep_stop_words();
    config.stop_words.words = vec!["rt".into()];
    assert_eq!(
        Analyzer::new(&config)
            .unwrap()
            .tokens("RT في البيت")
            .to_string(),
        "في البيت"
    );
}
