//! Finding the text and the label.

use mashair_corpus::{Error, Role};

use crate::*;

fn roles(file: &str) -> (Option<usize>, Option<usize>) {
    let read = table("a.csv", file);
    (read.text_column().ok(), read.label_column().ok())
}

#[test]
fn evident_columns_are_taken() {
    assert_eq!(
        roles("tweet,sarcasm,sentiment,dialect\nأكل لذيذ,FALSE,POS,gulf\n"),
        (Some(0), Some(2))
    );
    assert_eq!(
        roles(",Review,Polarity\n0,أكل لذيذ,1\n"),
        (Some(1), Some(2))
    );
    assert_eq!(
        roles("text,rater 1,Final annotation\nأكل لذيذ,pos,pos\n"),
        (Some(0), Some(2))
    );
    assert_eq!(
        roles("rating,verdict,opinion\n5,pos,أكل لذيذ\n1,neg,طلب بارد\n"),
        (Some(2), Some(1))
    );
    assert_eq!(roles("pos,أكل لذيذ\nneg,طلب بارد\n"), (Some(1), Some(0)));
    assert_eq!(roles("tweet,content\n123,أكل لذيذ\n"), (Some(1), None));
    let read = corpus("a.csv", "Feed,Sentiment\nأكل لذيذ,pos\n");
    assert_has(
        notes(read.table()),
        &[
            "text from column \"Feed\"",
            "label from column \"Sentiment\"",
        ],
    );
}

#[test]
fn ids_flags_and_companies_are_not_labels() {
    assert_eq!(
        roles("id,text,is_reply,company\n1,أكل لذيذ,0,نجم\n2,طلب بارد,1,نجم\n"),
        (Some(1), None)
    );
    let error = table("a.csv", "id,text\n1,حلو\n")
        .label_column()
        .unwrap_err();
    assert!(matches!(
        error,
        Error::NoColumn {
            role: Role::Label,
            ..
        }
    ));
    assert_has(error, &["\"id\", \"text\""]);
}

#[test]
fn rival_columns_are_listed() {
    assert_has(
        failure("a.csv", "text,First,Second\nحلو,pos,neg\n"),
        &["\"First\", \"Second\""],
    );
    assert_has(
        failure("a.csv", "question,answer,label\nكيف الأكل,أكل لذيذ,pos\n"),
        &["\"question\", \"answer\""],
    );
}

#[test]
fn columns_are_named_in_any_case_or_by_number() {
    let file = "question,My Answer,label,label\nكيف الأكل,أكل لذيذ,neg,pos\n";
    let choose = |text: &str, label: &str| {
        let options = set(|options| {
            options.text_column = Some(text.into());
            options.label_column = Some(label.into());
        });
        corpus_with("a.csv", file, &options)
    };
    for (text, label) in [("my answer", "4"), (" MY_ANSWER", "label_2"), ("2", "٤")] {
        assert_eq!(pairs(&choose(text, label).unwrap()), [PAIRS[2]]);
    }
    for missing in ["0", "5", "reply"] {
        assert_has(
            choose(missing, "3").unwrap_err(),
            &["there is no column", "\"My Answer\""],
        );
    }
    assert_has(choose("2", "2").unwrap_err(), &["same column"]);
}

#[test]
fn messages_hold_no_control_characters() {
    let message = failure("\u{1b}[2J.csv", "text,\u{1b}]0;x\u{7},\u{9b}1m\nحلو,a,b\n");
    assert_has(&message, &["\\u001b[2J", "\\u009b"]);
    assert!(!message.contains(char::is_control));
}

#[test]
fn tables_are_cut_and_extended() {
    let mut read = table("a.csv", "id,text\n1,حلو\n2,بارد\n3,لذيذ\n").subset(&[2, 0, 9]);
    assert_eq!(read.add_column("id", ["a", "b"]).unwrap(), 2);
    read.set_column(1, ["x", "y"]).unwrap();
    assert_eq!(read.columns(), ["id", "text", "id_2"]);
    assert_eq!(rows(&read), [["3", "x", "a"], ["1", "y", "b"]]);
    assert_eq!((read.line(0), read.cell(5, 5)), (4, ""));
    assert!(read.add_column("short", ["a"]).is_err());
    assert!(read.set_column(3, ["a", "b"]).is_err());

    let read = corpus("a.csv", "text,label,city\nحلو,pos, جدة \n");
    assert_eq!(read.column("CITY").unwrap().collect::<Vec<_>>(), ["جدة"]);
}

#[test]
fn names_of_things_are_not_the_text() {
    assert_eq!(
        roles("id,label,x\n1,pos,نجم\n2,neg,نجم\n3,neg,نجم\n").0,
        None
    );
    assert_eq!(roles("id,اسم العميل\n1,سعيد بن علي\n2,جميلة حسن\n").0, None);
    assert_eq!(
        roles("id,ما رأيك في خدمة الشركة؟,company\n1,سيئة,نجم\n2,جيدة جدا,أفق\n").0,
        Some(1)
    );
}
