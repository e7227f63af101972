//! Copies of a text.

use mashair_corpus::fingerprint;

use crate::*;

#[test]
fn copies_share_a_fingerprint() {
    let copies = [
        "RT @shop_1: الأكل بارد https://t.co/abc",
        "rt @a: RT @b الاكل بارد",
        "الأكـــل بارد!!",
        "الأَكْلُ\u{a0}  بارد…",
        "الأكلبارد",
        "#الأكل_بارد",
    ];
    for copy in copies {
        assert_eq!(fingerprint(copy), fingerprint("الاكل بارد"), "{copy}");
    }
    for other in [
        "الاكل مش بارد",
        "في الاكل بارد",
        "الاكل بارد 😀",
        "الاكل بارد 2",
        "بارد الاكل",
        "الاكل بارد RT",
    ] {
        assert_ne!(fingerprint(other), fingerprint("الاكل بارد"), "{other}");
    }
}

#[test]
fn a_fingerprint_is_the_xxh3_of_the_joined_tokens() {
    assert_eq!(
        fingerprint("وصل بارد"),
        xxhash_rust::xxh3::xxh3_64("وصلبارد".as_bytes())
    );
}

#[test]
fn groups_and_conflicts_are_reported() {
    let read = Corpus::from_pairs([
        ("حلو", "pos"),
        ("الأكل بارد", "neg"),
        ("RT @a: الأكل بارد https://t.co/x", "neg"),
        ("حلو!", "pos"),
        ("غالي", "neg"),
        ("الأكـل بارد!!", "pos"),
    ]);
    assert_eq!(read.copy_groups(), [0, 1, 1, 0, 2, 1]);
    assert_eq!(
        read.fingerprints(),
        read.texts().map(fingerprint).collect::<Vec<_>>()
    );
    let duplicates = read.duplicates();
    assert_eq!(duplicates.groups, [vec![0, 3], vec![1, 2, 5]]);
    assert_eq!(
        (duplicates.repeated_rows, duplicates.conflicting),
        (3, vec![1])
    );
}

#[test]
fn near_copies_share_a_group_and_short_opposites_do_not() {
    let read = Corpus::from_pairs(
        [
            "الطلب وصل بارد للأسف",
            "الأكل حلو جدا",
            "والله الطلب وصل بارد",
            "الأكل بارد جدا",
            "RT @a: الطلب وصل اليوم بارد",
            "الأكلحلو جدا",
        ]
        .map(|text| (text, "a")),
    );
    assert_eq!(read.near_copy_groups(), [0, 1, 0, 2, 0, 1]);
}
