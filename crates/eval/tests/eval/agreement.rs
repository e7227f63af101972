use std::path::Path;

use mashair_eval::{Band, Error, Majority, Missing, Ratings, Undefined};

use crate::{assert_close, assert_near, names};

/// Items separated by spaces, with one character a rater and `.` for a missing rating.
fn table(items: &str) -> Ratings {
    let raters = (0..items.find(' ').unwrap()).map(|rater| format!("r{rater}"));
    let rows = items.split(' ').map(|item| {
        Vec::from_iter((0..item.len()).map(|at| Some(&item[at..=at]).filter(|&cell| cell != ".")))
    });
    Ratings::new(raters, rows).unwrap()
}

#[test]
fn each_method_for_missing_ratings_gives_its_own_kappa() {
    let ratings = table("y.. xxx yy. yyy xyx .xy xxx yxy");
    // Complete: 5 items, agreement 11/15, shares 9/15 and 6/15.
    // The others: 7 items, agreement 2/3, shares 10/19 and 9/19 pooled, or a half each by item.
    for (missing, kappa, excluded) in [
        (Missing::Complete, 4.0 / 9.0, vec![0, 2, 5]),
        (Missing::Pooled, 179.0 / 540.0, vec![0]),
        (Missing::PerItem, 1.0 / 3.0, vec![0]),
    ] {
        let agreement = ratings.agreement(missing);
        assert_close(agreement.fleiss_kappa.unwrap(), kappa);
        assert_eq!(
            (agreement.items, agreement.excluded),
            (8 - excluded.len(), excluded)
        );
        assert_close(agreement.krippendorff_alpha.unwrap(), 0.4);
        assert_eq!((agreement.alpha_items, agreement.categories.len()), (7, 2));
        let pair = &agreement.pairs[0];
        assert_eq!(pair.items, 6);
        assert_close(pair.raw_agreement.unwrap(), 2.0 / 3.0);
        assert_close(pair.cohen_kappa.unwrap(), 1.0 / 3.0);
    }
}

#[test]
fn undefined_values_are_null_with_a_reason() {
    for missing in [Missing::Complete, Missing::Pooled, Missing::PerItem] {
        let same = table("xxx xxx xx. xxx").agreement(missing);
        assert_eq!(same.alpha_undefined, Some(Undefined::OneCategory));
        assert_eq!(same.pairs[0].undefined, Some(Undefined::OneCategory));
        let json = serde_json::to_value(&same).unwrap();
        assert!(json["fleiss_kappa"].is_null() && json["band"].is_null());
        assert_eq!(json["fleiss_undefined"], Undefined::OneCategory.to_string());
        assert_eq!(json["raw_agreement"], 1.0);

        let apart = table("x. .y ..").agreement(missing);
        assert_eq!(
            (apart.fleiss_undefined, apart.raw_agreement),
            (Some(Undefined::NoItems), None)
        );
        assert_eq!(
            (apart.krippendorff_alpha, apart.mean_cohen_kappa),
            (None, None)
        );
        assert!(
            apart
                .categories
                .iter()
                .all(|category| category.share == 0.0)
        );
    }
}

#[test]
fn a_dominant_label_gives_a_poor_kappa_beside_high_raw_agreement() {
    let agreement = table("xx xx xx xx xx xx xx xy").agreement(Missing::Complete);
    assert_close(agreement.fleiss_kappa.unwrap(), -1.0 / 15.0);
    assert_eq!(
        (agreement.raw_agreement, agreement.band),
        (Some(0.875), Some(Band::Poor))
    );
    assert_eq!(
        (
            agreement.categories[1].ratings,
            agreement.categories[1].share
        ),
        (1, 0.0625)
    );
}

#[test]
fn digits_are_labels_and_not_counts() {
    assert_close(
        table("20 02 20 02")
            .agreement(Missing::Complete)
            .fleiss_kappa
            .unwrap(),
        -1.0,
    );
}

#[test]
fn bands_include_their_upper_end() {
    use Band::*;
    let bands = [-0.01, 0.0, 0.2, 0.21, 0.4, 0.2 + 0.4, 0.61, 0.8, 0.81].map(Band::of);
    let expected = [
        Poor,
        Slight,
        Slight,
        Fair,
        Fair,
        Moderate,
        Substantial,
        Substantial,
        AlmostPerfect,
    ];
    assert_eq!(bands, expected);
}

#[test]
fn five_labels_merge_into_two() {
    let rated = |rows: &[[&str; 2]]| {
        Ratings::new(["a", "b"], rows.iter().map(|row| row.map(Some))).unwrap()
    };
    let five = rated(&[
        ["strongly positive", "positive"],
        ["negative", "strongly negative"],
        ["neutral", "positive"],
    ]);
    let two = rated(&[
        ["positive", "positive"],
        ["negative", "negative"],
        [" ", "positive"],
    ]);
    assert_eq!(five.merge_to_binary().unwrap(), two);
    assert_eq!(two.categories(), ["negative", "positive"]);
    assert_eq!(
        table("xy yx").merge_to_binary(),
        Err(Error::NotOnScale("x".into()))
    );
    let merged = table("ab cd").merge(|label| (label != "d").then(|| label.replace('b', "a")));
    assert_eq!(merged, table("aa c."));
}

#[test]
fn votes_tell_a_majority_from_a_lead_and_a_tie() {
    let expected = [
        Majority::Label("x".into()),
        Majority::Tie(names(&["x", "y"])),
        Majority::NoMajority,
        Majority::Label("y".into()),
        Majority::Tie(names(&["x", "y", "z"])),
        Majority::Unrated,
    ];
    assert_eq!(table("xxyx yxxy xxyz yyx. zyx. ....").majority(), expected);
}

#[test]
fn bad_tables_are_errors() {
    let row = [[Some("x"), None]];
    assert!(matches!(
        Ratings::new(["a"], row),
        Err(Error::Setting { .. })
    ));
    assert_eq!(
        Ratings::new(["a", "a"], row),
        Err(Error::DuplicateRater("a".into()))
    );
    assert_eq!(
        Ratings::new(["a", "b", "c"], row),
        Err(Error::RatingCount {
            item: 0,
            raters: 3,
            found: 2
        })
    );
    let texts: Vec<String> = (0..6000).map(|text| text.to_string()).collect();
    let rows = texts.iter().map(|text| [Some(text.as_str()), None]);
    assert!(matches!(
        Ratings::new(["a", "b"], rows),
        Err(Error::TooMany { .. })
    ));
}

/// The three raters of an AfriSenti file, which are its last columns.
fn afrisenti(file: &str) -> Ratings {
    let data = std::env::var("MASHAIR_DATA").expect("MASHAIR_DATA names the corpora folder");
    let reader = csv::Reader::from_path(Path::new(&data).join("afrisenti").join(file)).unwrap();
    let records: Vec<_> = reader.into_records().map(Result::unwrap).collect();
    let rows = records
        .iter()
        .map(|record| [3, 2, 1].map(|back| record.get(record.len() - back)));
    Ratings::new(["1", "2", "3"], rows).unwrap()
}

#[test]
#[ignore = "needs the corpora in MASHAIR_DATA"]
fn algerian_raters_give_the_reference_values() {
    let agreement =
        afrisenti("algerian_arabic_individual_labels.csv").agreement(Missing::default());
    assert_eq!(agreement.items, 3097);
    assert_near(agreement.fleiss_kappa.unwrap(), 0.383_445, 5e-7);
    assert_near(agreement.krippendorff_alpha.unwrap(), 0.383_511, 5e-7);
    for (pair, kappa) in [0.468_757, 0.320_682, 0.411_097].into_iter().enumerate() {
        assert_near(agreement.pairs[pair].cohen_kappa.unwrap(), kappa, 5e-7);
    }
}

#[test]
#[ignore = "needs the corpora in MASHAIR_DATA"]
fn moroccan_raters_give_the_reference_value() {
    let agreement =
        afrisenti("morrocan_arabic_individual_labels.csv").agreement(Missing::default());
    assert_eq!((agreement.items, agreement.excluded.len()), (5980, 1019));
    assert_near(agreement.fleiss_kappa.unwrap(), 0.503_859, 5e-7);
}
