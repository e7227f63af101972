//! A column of dates, one a line.
#![cfg_attr(feature = "libfuzzer", no_main)]

use mashair_corpus::{ReadOptions, Table};
use mashair_workflow::satisfaction::{
    DateOrder, Period, RowLabels, Satisfaction, SatisfactionOptions,
};

fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let sides = ["positive", "negative"].into_iter().cycle();
    let rows = text
        .lines()
        .zip(sides)
        .map(|(date, label)| ["نص", label, date]);
    let (columns, reading) = (["text", "label", "date"], ReadOptions::default());
    let table = Table::from_rows("dates", columns, rows, &reading).unwrap();
    let mut options = SatisfactionOptions::default();
    (options.date_column, options.complaints) = (Some("date".into()), 0);
    options.period = [Period::Day, Period::Week, Period::Month][data.len() % 3];
    options.date_order = data.len().is_multiple_of(2).then_some(DateOrder::DayFirst);
    let labels = Vec::from_iter(table.cells(1).map(Some));
    if let Ok(result) = Satisfaction::new(&table, RowLabels::given("label", &labels), &options) {
        let periods = result.overall.periods;
        assert!(periods.is_sorted_by(|a, b| a.index < b.index && a.start < b.start));
        assert!(
            periods
                .iter()
                .all(|period| ("1899".."2201").contains(&&*period.start))
        );
    }
}

mashair_fuzz::target!(check);
