use mashair_corpus::Corpus;
use mashair_workflow::Result;
use mashair_workflow::satisfaction::{
    DateOrder, Period, RowLabels, Satisfaction, SatisfactionOptions, Survey,
};

use crate::{assert_has, table};

/// Counts the labels in the file's last column.
fn measure(file: &str, options: &SatisfactionOptions) -> Result<Satisfaction> {
    let table = table("rows.csv", file);
    let labels: Vec<_> = table.cells(table.columns().len() - 1).map(Some).collect();
    Satisfaction::new(&table, RowLabels::given("a test", &labels), options)
}

fn by_shop() -> SatisfactionOptions {
    let mut options = SatisfactionOptions::default();
    options.by = vec!["shop".to_owned()];
    options
}

/// The name, index and rows of each period.
fn periods(
    dates: &[&str],
    period: Period,
    date_order: Option<DateOrder>,
) -> Result<Vec<(String, usize, usize)>> {
    let lines = String::from_iter(dates.iter().map(|date| format!("حلو,\"{date}\",pos\n")));
    let mut options = SatisfactionOptions::default();
    options.date_column = Some("date".to_owned());
    (options.period, options.date_order) = (period, date_order);
    let periods = measure(&format!("text,date,label\n{lines}"), &options)?
        .overall
        .periods;
    Ok(periods
        .into_iter()
        .map(|period| (period.name, period.index, period.share.rows))
        .collect())
}

const SHOPS: &str = "text,shop,label\nأ,North,very positive\nب,north,neg\nج,North,سلبي\nد,North,neutral\nه,North,\nو,South,neutral\n";

#[test]
fn neutral_and_unscored_rows_are_counted_and_left_out() {
    let groups = measure(SHOPS, &by_shop()).unwrap().groups;
    let north = groups[0].share;
    assert_eq!(
        (
            north.rows,
            north.positive,
            north.negative,
            north.neutral,
            north.unscored
        ),
        (5, 1, 2, 1, 1)
    );
    assert_eq!(north.satisfied, Some(1.0 / 3.0));
    assert!((north.interval.unwrap().low - 0.061_492).abs() < 1e-6);
    assert_eq!(
        (groups[1].share.satisfied, groups[1].share.interval),
        (None, None)
    );
    assert_has(
        measure("text,shop,label\nأ,North,5\nب,North,2\n", &by_shop()).unwrap_err(),
        &["not positive, negative or neutral", "line 2"],
    );
}

#[test]
fn a_survey_is_matched_to_the_groups() {
    let with = |figures: &str| {
        let mut options = by_shop();
        options.survey = figures.parse()?;
        measure(SHOPS, &options)
    };
    for figures in [
        "north=25%",
        "NORTH=0.25",
        "North=٢٥٪; South=1%",
        "North=25,South=0.5",
    ] {
        assert_eq!(
            with(figures).unwrap().groups[0].survey,
            Some(0.25),
            "{figures}"
        );
    }
    assert_has(with("East=3%").unwrap_err(), &["East", "North"]);
    assert_has(with("North=130").unwrap_err(), &["100%"]);
    assert_has(with("North=1%,north=2%").unwrap_err(), &["two figures"]);
    let folder = tempfile::tempdir().unwrap();
    for file in ["shop,satisfied\nNorth,25%\n", "North,0.25\n"] {
        std::fs::write(folder.path().join("survey.csv"), file).unwrap();
        assert_eq!(
            Survey::read(folder.path().join("survey.csv")).unwrap().0["North"],
            0.25
        );
    }
}

#[test]
fn dates_are_read_as_exports_and_people_write_them() {
    let dates = [
        "2024-03-31",
        "2024/3/31 22:10",
        "2024-03-31T22:10:05.000Z",
        "2024-03-31 22:10:05 -0500",
        "Sun Mar 31 22:10:05 +0000 2024",
        "Sun, 31 Mar 2024 22:10:05 GMT",
        "March 31st, 2024",
        "31-Mar-24",
        "45382",
        "Sun Mar 31 2024 22:10:05 GMT-0500 (Central Daylight Time)",
        "2024/03/31 10:10:05 PM GMT-5",
        "31/03/2024 22:10 (UTC-05:00)",
        "2024-03-31T22:10:05-05:00",
        "Mar-31-2024",
        "45382.75",
        "20240331",
        "1711923005",
        "1711923005000",
        "٢٠٢٤-٠٣-٣١",
        "٣١\u{200f}/٣\u{200f}/٢٠٢٤ ١٠:١٠ م",
        "31 مارس 2024م",
        "الأحد، ٣١ آذار ٢٠٢٤",
        "31.03.2024",
        "3/31/2024 10:10 PM",
    ];
    for date in dates {
        assert_eq!(
            periods(&[date], Period::Day, None).unwrap()[0].0,
            "2024-03-31",
            "{date}"
        );
    }
    assert_eq!(
        periods(&["5 تشرين الثاني 2024"], Period::Day, None).unwrap()[0].0,
        "2024-11-05"
    );
    for date in ["أمس", "1445/09/21", "2024-02-30", "7"] {
        assert_has(
            periods(&[date], Period::Day, None).unwrap_err(),
            &["line 2", "not a Gregorian date"],
        );
    }
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    let month = |dates: &[&str], order| {
        Ok::<_, mashair_workflow::Error>(periods(dates, Period::Month, order)?.remove(0).0)
    };
    assert_has(
        month(&["03/04/2024"], None).unwrap_err(),
        &["line 2", "more than one order"],
    );
    assert_has(
        month(&["24/03/04"], None).unwrap_err(),
        &["more than one order"],
    );
    assert_eq!(
        month(&["03/04/2024"], Some(DateOrder::MonthFirst)).unwrap(),
        "2024-03"
    );
    assert_eq!(
        month(&["03/04/2024", "25/12/2024"], None).unwrap(),
        "2024-04"
    );
    assert_has(
        month(&["25/12/2024", "12/25/2024"], None).unwrap_err(),
        &["line 3", "day first"],
    );
}

#[test]
fn weeks_start_on_monday_and_gaps_keep_their_place() {
    let dates = ["2023-12-31", "2024-01-01", "2024-01-07", "", "2024-03-04"];
    let named = |name: &str, index, rows| (name.to_owned(), index, rows);
    let weeks = [
        named("2023-12-25", 0, 1),
        named("2024-01-01", 1, 2),
        named("2024-03-04", 10, 1),
    ];
    assert_eq!(periods(&dates, Period::Week, None).unwrap(), weeks);
    let months = [
        named("2023-12", 0, 1),
        named("2024-01", 1, 2),
        named("2024-03", 3, 1),
    ];
    assert_eq!(periods(&dates, Period::Month, None).unwrap(), months);
}

#[test]
fn complaints_are_whole_phrases_as_people_spell_them() {
    let mut file = "text,label\n".to_owned();
    for (word, phrase) in [
        ("اليوم", "أسوأ خدمة عملاء"),
        ("دايما", "أسوأ خدمة عملاء"),
        ("صراحة", "اسوا خدمه عملاء"),
    ] {
        file += &format!(
            "متجر النور {word} {phrase},neg\nمتجر النور {word} رائع,pos\nقاطعوا الحملة المنسوخة,neg\n"
        );
    }
    let complaints = measure(&file, &SatisfactionOptions::default())
        .unwrap()
        .overall
        .complaints;
    assert_eq!(
        Vec::from_iter(
            complaints
                .iter()
                .map(|found| (found.phrase.as_str(), found.rows))
        ),
        [("أسوأ خدمة عملاء", 3)]
    );
}

#[test]
fn the_correction_removes_a_classifiers_bias_and_its_interval_covers() {
    const SIDES: [&str; 3] = ["positive", "negative", "neutral"];
    let corpus = Corpus::from_pairs((0..2_000).map(|_| ("نص", "pos")));
    let mut options = SatisfactionOptions::default();
    options.complaints = 0;
    let mut random = fastrand::Rng::with_seed(11);
    let (mut counted, mut corrected, mut covered) = (0.0, 0.0, 0);
    for _ in 0..200 {
        // 2 in 10 are positive and 6 negative. The classifier answers at random 4 times in 10.
        let truth: Vec<_> = (0..2_000)
            .map(|_| SIDES[[0, 1, 1, 1, 2][random.usize(..5)]])
            .collect();
        let guess = |&label| {
            Some(if random.f64() < 0.4 {
                SIDES[random.usize(..3)]
            } else {
                label
            })
        };
        let labels: Vec<_> = truth.iter().map(guess).collect();
        let sample: Vec<_> = truth
            .iter()
            .enumerate()
            .map(|(row, &label)| (row < 150).then_some(label))
            .collect();
        let labels = RowLabels::predicted("a test", &labels).with_truth(&sample);
        let all = Satisfaction::new(corpus.table(), labels, &options)
            .unwrap()
            .overall;
        counted += all.share.counted.unwrap() / 200.0;
        corrected += all.corrected.unwrap().satisfied / 200.0;
        covered += usize::from(all.corrected.unwrap().interval.contains(0.25));
    }
    assert!(
        counted > 0.32 && (corrected - 0.25).abs() < 0.01,
        "{counted} {corrected}"
    );
    assert!((182..200).contains(&covered), "{covered}");
}

#[test]
fn with_every_row_labelled_the_correction_is_the_truth() {
    let corpus = Corpus::from_pairs((0..20).map(|_| ("نص", "pos")));
    let mut truth: Vec<_> = (0..20)
        .map(|row| Some(if row < 5 { "pos" } else { "neg" }))
        .collect();
    let corrected = |truth: &[Option<&str>]| {
        let labels = RowLabels::predicted("a test", &[Some("pos"); 20]).with_truth(truth);
        Satisfaction::new(corpus.table(), labels, &SatisfactionOptions::default())
            .map(|found| found.overall.corrected)
    };
    assert_eq!(corrected(&truth).unwrap().unwrap().satisfied, 0.25);
    truth[9..].fill(None);
    assert_eq!(corrected(&truth).unwrap(), None);
    assert_has(
        corrected(&truth[1..]).unwrap_err(),
        &["20 rows", "19 labels"],
    );
}

#[test]
fn a_negator_may_open_a_complaint_but_is_none_alone() {
    let rows = [
        ("الفرع ما يرد", "neg"),
        ("الدعم ما يرد", "neg"),
        ("ما وصل", "neg"),
        ("تمام", "pos"),
    ];
    let corpus = mashair_corpus::Corpus::from_pairs(rows);
    let labels = rows.map(|(_, label)| Some(label));
    let labels = RowLabels::given("labels", &labels);
    let found = Satisfaction::new(corpus.table(), labels, &Default::default()).unwrap();
    let phrases = found.groups[0].complaints.iter().map(|c| c.phrase.as_str());
    assert_eq!(Vec::from_iter(phrases), ["ما يرد"]);
}

#[test]
fn groups_of_several_columns_come_in_order_of_score() {
    let file = "text,shop,city,label\nأ,North,x,neg\nب,north,X,neg\nج,North,y,pos\nد,South,x,pos\nه,South,x,neg\n";
    let mut options = by_shop();
    options.by = vec!["shop,city".to_owned()];
    let groups = measure(file, &options).unwrap().groups;
    let scores = groups
        .iter()
        .map(|group| (group.name.to_lowercase(), group.share.satisfied.unwrap()));
    let expected = [("north / y", 1.0), ("south / x", 0.5), ("north / x", 0.0)];
    assert_eq!(
        Vec::from_iter(scores),
        expected.map(|(name, score)| (name.to_owned(), score))
    );
}

#[test]
fn curses_placeholders_and_twins_are_no_complaints() {
    let texts = [
        "التطبيق ما يفتح اليوم",
        "والتطبيق ما يفتح ابدا",
        "من امس تطبيق مايفتح",
        "ليه التطبيق مايفتح",
    ];
    let rows =
        texts.map(|text| format!("حسبي الله ونعم الوكيل [رابط] [هاتف] {text},neg\nرائع,pos\n"));
    let found = measure(
        &format!("text,label\n{}", rows.concat()),
        &SatisfactionOptions::default(),
    );
    let phrases = Vec::from_iter(
        found
            .unwrap()
            .overall
            .complaints
            .into_iter()
            .map(|found| found.phrase),
    );
    assert!(
        phrases.len() == 1 && phrases[0].contains("يفتح"),
        "{phrases:?}"
    );
}

#[test]
fn a_demand_for_polarities_shows_each_other_label() {
    let file = "text,label\nحلو,0\nبارد,negativ\nغالي,neg\nوسخ,negativ\n";
    let read =
        mashair_corpus::Corpus::from_table(table("a.csv", file), &Default::default()).unwrap();
    assert_has(
        mashair_pipeline::require_polarities(&read).unwrap_err(),
        &[
            "\"0\" in 1 row (line 2), such as \"حلو\"",
            "\"negativ\" in 2 rows (lines 3, 5)",
        ],
    );
    assert!(mashair_pipeline::require_polarities(&read.subset(&[2])).is_ok());
}
