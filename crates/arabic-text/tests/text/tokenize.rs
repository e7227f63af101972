use arabic_text::{Handling, KindsConfig, TokenKind};

use crate::{all_words, analyzer, assert_tokens};

fn every_kind(handling: Handling) -> KindsConfig {
    KindsConfig {
        arabic_words: Handling::Keep,
        other_words: Handling::Keep,
        numbers: handling,
        emoji: handling,
        emoticons: handling,
        hashtags: handling,
        mentions: handling,
        links: handling,
        punctuation: handling,
    }
}

const MIXED: &str = "@Shop_1 طَلبت ٢٥ #عرض_الصيف؟؟ :))) 👍🏽 http://a.io/X";

#[test]
fn tokens_have_kinds_and_spans_into_the_source() {
    let mut config = all_words();
    config.kinds = every_kind(Handling::Keep);
    let tokens = analyzer(&config).tokens(MIXED);
    let found: Vec<_> = tokens
        .iter()
        .map(|t| (t.text, t.kind, &MIXED[t.span]))
        .collect();
    let expected = [
        ("@shop_1", TokenKind::Mention, "@Shop_1"),
        ("طلبت", TokenKind::Word, "طَلبت"),
        ("25", TokenKind::Number, "٢٥"),
        ("#عرض_الصيف", TokenKind::HashtagWord, "#عرض_الصيف"),
        ("؟", TokenKind::Punctuation, "؟؟"),
        (":)", TokenKind::Emoticon, ":)))"),
        ("👍", TokenKind::Emoji, "👍🏽"),
        ("http://a.io/X", TokenKind::Link, "http://a.io/X"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn every_kind_can_be_dropped_or_split() {
    let mut config = all_words();
    config.kinds = every_kind(Handling::Drop);
    assert_tokens(
        &config,
        &[(MIXED, "طلبت"), ("نعم#وسم\u{200D}طويل_2_ok🙋🏻‍♀️", "نعم")],
    );
    config.kinds = every_kind(Handling::Split);
    assert_tokens(
        &config,
        &[(MIXED, "shop 1 طلبت 2 5 عرض الصيف ؟ ؟ : ) 👍 http a io x")],
    );
}

#[test]
fn words_end_at_punctuation_digits_and_other_scripts() {
    assert_tokens(
        &all_words(),
        &[
            ("حار،مالح؟بارد...وبس", "حار مالح بارد وبس"),
            ("ب30جنيه الwifi", "ب 30 جنيه ال wifi"),
            ("1,250.75 و4G", "1,250.75 و 4g"),
            ("7elo za3lan don't", "7elo za3lan don't"),
            ("شاي &amp; قهوه", "شاي قهوه"),
            ("#مطعم_رقم_1#جديد", "مطعم رقم 1 جديد"),
        ],
    );
}

#[test]
fn links_and_mentions_go_whole_and_take_no_word_with_them() {
    assert_tokens(
        &all_words(),
        &[
            ("شوفhttps://t.co/a1Bحلو", "شوف حلو"),
            ("#newshttps://t.co/x (www.site.sa/a?b=1) تم", "news تم"),
            (
                "pic.twitter.com/abc bit.ly/x shop.com me@mail.sa ok.bye",
                "ok bye",
            ),
            ("https://ar.wikipedia.org/wiki/قهوة_عربية لذيذ", "لذيذ"),
            ("#خبرhttps://t.co/x #عاجل_http://t.co/y", "خبر عاجل"),
            ("http://t.co/x1\u{FE0F}\u{20E3}", "1\u{20E3}"),
            ("@careردوا علينا", "ردوا علينا"),
        ],
    );
}

#[test]
fn an_emoji_is_one_token_in_all_its_variants() {
    assert_tokens(
        &all_words(),
        &[
            ("حلو🙋🏿‍♀️🙋☺️☺", "حلو 🙋 🙋 ☺ ☺"),
            ("🇪🇬🇲🇦", "🇪🇬 🇲🇦"),
            ("👩🏽‍💻❤️‍🔥", "👩‍💻 ❤‍🔥"),
            ("5️⃣ ♡ \u{FE0F}\u{200D}🏽", "5\u{20E3} ♡"),
        ],
    );
}

#[test]
fn ordinary_punctuation_is_not_taken_for_an_emoticon() {
    assert_tokens(
        &all_words(),
        &[
            ("زعلان:( تمام :D ^_^ <3", "زعلان :( تمام :D ^_^ <3"),
            ("قال:(نعم) (واس): خبر:((عاجل))", "قال نعم واس خبر عاجل"),
            ("note:Data 2<30", "note data 2 30"),
        ],
    );
}
