use mashair_corpus::{Corpus, LabelMap, ReadOptions, Table};
use mashair_workflow::Result;
use mashair_workflow::agreement::{Missing, RatedRows};

use crate::{assert_has, pairs, rows, table};

fn rated(file: &str) -> RatedRows {
    RatedRows::from_columns(
        table("ratings.csv", file),
        &["a", "B", "c"],
        &LabelMap::default(),
    )
    .unwrap()
}

fn joined(files: [&str; 2]) -> Result<RatedRows> {
    RatedRows::from_copies(
        &[table("first.csv", files[0]), table("second.csv", files[1])],
        &LabelMap::default(),
    )
}

#[test]
fn spellings_merge_and_every_row_is_gold_or_disputed() {
    let rated = rated(
        "text,a,b,c\nحلو,POS,إيجابي,positive\nبارد,neg,سلبي,pos\nماشي,pos,neg,neu\nيمكن,,neg,\nفاضي,,,\n",
    );
    let summary = rated.summary(Missing::Complete);
    assert_eq!(
        (
            summary.gold,
            summary.unanimous,
            summary.disputed,
            summary.unrated
        ),
        (2, 1, 2, 1)
    );
    // Observed agreement is 4/9, and chance is (25 + 9 + 1) / 81.
    assert!((summary.agreement.fleiss_kappa.unwrap() - 1.0 / 46.0).abs() < 1e-12);

    let folder = tempfile::tempdir().unwrap();
    let (gold, disputed) = (
        folder.path().join("gold.csv"),
        folder.path().join("disputed.csv"),
    );
    rated.write_gold(&gold).unwrap();
    rated.write_disputed(&disputed).unwrap();
    assert_eq!(
        pairs(&Corpus::read(gold).unwrap()),
        [("حلو", "positive"), ("بارد", "negative")]
    );
    let disputed = Table::read(disputed, &ReadOptions::default()).unwrap();
    assert_eq!(
        Vec::from_iter(disputed.cells(4)),
        ["tie", "one rating", "unrated"]
    );
}

#[test]
fn five_labels_also_get_a_kappa_on_two() {
    let rated =
        rated("a,b,c\nvery positive,pos,pos\nneg,سلبي جدا,neg\npos,very positive,neutral\n");
    let summary = rated.summary(Missing::Complete);
    let binary = summary.binary.unwrap();
    assert_eq!((binary.fleiss_kappa, binary.items), (Some(1.0), 2));
    assert_eq!(summary.gold, 2);
    assert_eq!(
        rated
            .vote_on_polarity()
            .summary(Missing::Complete)
            .gold_labels["positive"],
        2
    );
}

#[test]
fn numbers_are_labels_and_not_counts() {
    let summary = rated("a,b,c\n3,3,7\n7,3,3\n").summary(Missing::Complete);
    assert!((summary.agreement.fleiss_kappa.unwrap() + 0.5).abs() < 1e-12);
    assert!(summary.binary.is_none());
}

#[test]
fn copies_are_matched_by_id() {
    let header = "id,text,shop,label,sentiment words,service,sarcasm\n";
    let first =
        format!("{header}1,يا سلام على السرعة,North,neg,السرعة,نت,yes\n2,شكرا لكم,South,pos,,,\n");
    let second = format!(
        "{header}3,مين يرد,North,neg,,,\n1,يا سلام على السرعة ,North,NEG,يا سلام، السرعه,,نعم\n"
    );
    let rated = joined([&first, &second]).unwrap();
    assert_eq!(rated.ratings().raters(), ["first", "second"]);
    assert_eq!(rated.summary(Missing::Complete).disputed, 2);
    let folder = tempfile::tempdir().unwrap();
    rated.write_gold(folder.path().join("gold.csv")).unwrap();
    let gold = Corpus::read(folder.path().join("gold.csv")).unwrap();
    let expected = [
        "1",
        "يا سلام على السرعة",
        "North",
        "السرعة، يا سلام",
        "نت",
        "yes",
        "neg",
        "NEG",
        "negative",
    ];
    assert_eq!(rows(gold.table()), [expected]);
}

#[test]
fn copies_that_do_not_match_are_refused() {
    let good = "id,text,label\n1,حلو,pos\n2,بارد,neg\n";
    let failure = |other| joined([good, other]).unwrap_err();
    assert_has(
        failure("id,text,label\n1,بارد,neg\n"),
        &["second.csv, line 2", "first.csv, line 2"],
    );
    assert_has(
        failure("id,text,label\n1,حلو,pos\n1,حلو,neg\n"),
        &["line 3", "also on line 2"],
    );
    assert_has(
        failure("id,text,label\n1,حلو,pos\n,بارد,neg\n"),
        &["line 3", "no id"],
    );
}

#[cfg(feature = "xlsx")]
#[test]
fn the_workbook_hides_old_labels_and_never_replaces_a_raters_work() {
    use mashair_corpus::RowWriter;
    use mashair_workflow::annotate::{AnnotateOptions, write_workbook};

    let texts = table(
        "texts.csv",
        "text,label,shop\n=1+1 غلط,neg,North\nتمام,pos,South\n",
    );
    let mut options = AnnotateOptions::default();
    options.show = vec!["shop".to_owned()];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("raters.xlsx");
    write_workbook(&texts, &path, &options).unwrap();
    write_workbook(&texts, &path, &options).unwrap();
    let mut sheet = Table::read(&path, &ReadOptions::default()).unwrap();
    assert_eq!(
        sheet.columns(),
        [
            "id",
            "text",
            "shop",
            "label",
            "sentiment words",
            "service",
            "sarcasm"
        ]
    );
    assert_eq!(rows(&sheet)[0], ["1", "=1+1 غلط", "North", "", "", "", ""]);
    assert_has(
        write_workbook(&sheet, &path, &options).unwrap_err(),
        &["overwrite"],
    );

    sheet.set_column(3, ["negative", ""]).unwrap();
    let mut writer = RowWriter::create(&path, None, sheet.columns(), &[], &[]).unwrap();
    writer.write_table(&sheet).unwrap();
    writer.finish().unwrap();
    assert_has(
        write_workbook(&texts, &path, &options).unwrap_err(),
        &["a rater's labels"],
    );
}

#[test]
fn a_typo_is_named_and_leaves_the_kappa_on_two_labels() {
    let rated = joined([
        "id,text,label\n1,أ,pos\n2,ب,neg\n3,ج,neg\n4,د,neutral\n",
        "id,text,label\n3,ج,negativ\n1,أ,pos\n2,ب,neg\n4,د,pos\n",
    ]);
    let summary = rated.unwrap().summary(Missing::Complete);
    assert_eq!(summary.binary.unwrap().fleiss_kappa, Some(1.0));
    assert_has(
        &summary.notes[0],
        &["negativ", "line 2", &summary.agreement.raters[1]],
    );
}

#[test]
fn a_vote_on_polarity_leads_with_its_own_kappa() {
    let rated = joined([
        "id,text,label\n1,أ,pos\n2,ب,very negative\n3,ج,neutral\n",
        "id,text,label\n1,أ,very positive\n2,ب,neg\n3,ج,neutral\n",
    ]);
    let summary = rated.unwrap().vote_on_polarity().summary(Missing::Complete);
    assert_eq!(
        (summary.agreement.fleiss_kappa, summary.unanimous),
        (Some(1.0), 3)
    );
    assert!(summary.as_given.unwrap().fleiss_kappa.unwrap() < 0.5);
}
