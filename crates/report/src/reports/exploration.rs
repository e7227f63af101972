//! What a corpus is like.

use mashair_workflow::explore::{
    Distribution, DuplicateStatistics, Exploration, RepeatedText, Subset, Term,
};

use super::{MOST_PANELS, label_counts};
use crate::chart::{Key, Plot, Scale, Svg, Unit, colour, strip};
use crate::page::{Block, Fact, Section};
use crate::table::Columns;
use crate::writing::{count, percent, share};
use crate::{Cell, Page, Report};

impl Report for Exploration {
    fn page(&self) -> Page {
        Page::new("Corpus profile")
            .source(&self.source)
            .with(opening(self))
            .with(Section::new("Labels").table(label_counts("rows", &self.labels)))
            .with(groups(self))
            .with(lengths(self))
            .with(
                Section::new("Frequent terms")
                    .about("Stop words aside. The rates are among the positive and negative rows that have the term.")
                    .panels([terms("Words", &self.top_words), terms("Pairs of words", &self.top_bigrams)]),
            )
            .with(statistics(self))
            .with(copies("Most repeated texts", &self.duplicates.most_repeated))
            .with(conflicts(&self.duplicates))
    }
}

fn opening(corpus: &Exploration) -> Section {
    let copies = &corpus.duplicates;
    let gaps = format!(
        "{} unlabelled, {} blank",
        count(corpus.unlabelled),
        count(corpus.empty_texts)
    );
    Section::default()
        .with(Block::Headlines(vec![
            Fact::new("rows", count(corpus.rows)).detail(gaps),
            Fact::new("different texts", count(copies.distinct_texts)),
            Fact::new("repeated rows", count(copies.repeated_rows))
                .detail(format!("copies of {} texts", count(copies.repeated_texts))),
            Fact::new("conflicting texts", count(copies.conflicting_texts))
                .detail("copies with different labels"),
        ]))
        .notes(&corpus.notes)
}

fn groups(corpus: &Exploration) -> Section {
    let labels = corpus.labels.keys().take(MOST_PANELS).enumerate();
    let keys: Vec<Key> = labels
        .map(|(place, label)| Key::new(label, colour(label, place)))
        .collect();
    let rows = |group: &Subset, key: &Key| group.labels.get(&key.name).copied().unwrap_or(0);
    let mut columns = Columns::of(&corpus.groups)
        .add(corpus.by.as_deref().unwrap_or("group"), |group| &group.name)
        .add("rows", |group| group.rows);
    for key in &keys {
        columns = columns.add(&key.name, |group| rows(group, key));
    }
    columns = columns.add("mean words", |group| {
        Cell::number(group.lengths.words.mean, 1)
    });
    if !keys.is_empty() {
        columns = columns.draw(strip::blank(), |group| {
            strip::stack(keys.iter().map(|key| {
                (
                    &*key.class,
                    share(rows(group, key), group.rows).unwrap_or(0.0),
                )
            }))
        });
    }
    Section::new("Groups")
        .with(Block::Legend(keys))
        .table(columns.finish())
        .showing(MOST_PANELS, corpus.labels.len(), "labels")
}

/// All texts as columns, under a line for each label.
fn histogram(all: &Distribution, labels: &[(&Key, &Distribution)]) -> Svg {
    let shares = |lengths: &Distribution| -> Vec<(usize, f64)> {
        let total = lengths.histogram.iter().sum();
        lengths
            .histogram
            .iter()
            .map(|&texts| share(texts, total).unwrap_or(0.0))
            .enumerate()
            .collect()
    };
    let every = labels.iter().map(|&(_, lengths)| lengths).chain([all]);
    let scale = Scale::around(
        every.flat_map(shares).map(|(_, share)| share).chain([0.0]),
        Unit::Percent,
    );
    let bins = all.histogram.len();
    let mut plot = Plot::new("The share of texts of each length", bins, scale);
    plot.name_slots((0..bins).map(|bin| {
        let is_open = bin + 1 == bins && all.max >= bins * all.bin_width;
        (
            bin,
            format!("{}{}", bin * all.bin_width, if is_open { "+" } else { "" }),
        )
    }));
    shares(all)
        .into_iter()
        .for_each(|(bin, share)| plot.column("faint series-0", bin, share));
    labels
        .iter()
        .for_each(|(key, lengths)| plot.line(&key.class, &shares(lengths)));
    plot.finish()
}

fn lengths(corpus: &Exploration) -> Section {
    let labels = corpus.by_label.iter().take(MOST_PANELS);
    let keys = labels
        .clone()
        .enumerate()
        .map(|(place, label)| Key::new(&label.name, colour(&label.name, place)));
    let keys: Vec<Key> = keys.collect();
    let panel = |heading, of: fn(&mashair_workflow::explore::Lengths) -> &Distribution| {
        let by_label: Vec<_> = keys
            .iter()
            .zip(labels.clone().map(|label| of(&label.lengths)))
            .collect();
        let named = by_label.iter().map(|&(key, lengths)| (&*key.name, lengths));
        let rows: Vec<_> = [("all", of(&corpus.lengths))]
            .into_iter()
            .chain(named)
            .collect();
        let columns = Columns::of(&rows)
            .add("texts", |&(name, _)| name)
            .add("mean", |(_, lengths)| Cell::number(lengths.mean, 1))
            .add("deviation", |(_, lengths)| {
                Cell::number(lengths.deviation, 1)
            })
            .add("median", |(_, lengths)| Cell::number(lengths.median, 1))
            .add("min", |(_, lengths)| lengths.min)
            .add("max", |(_, lengths)| lengths.max);
        Section::new(heading)
            .with(Block::Chart(histogram(of(&corpus.lengths), &by_label)))
            .table(columns.finish())
    };
    let panels = [
        panel("In words", |lengths| &lengths.words),
        panel("In characters", |lengths| &lengths.characters),
    ];
    Section::new("Length of texts")
        .about(
            "The share of texts of each length: columns for all texts, and a line for each label.",
        )
        .with(Block::Legend(keys))
        .panels(panels)
        .showing(MOST_PANELS, corpus.by_label.len(), "labels")
}

fn terms(heading: &str, terms: &[Term]) -> Section {
    let mut columns = Columns::of(terms)
        .add("term", |term| &term.text)
        .add("rows", |term| term.rows)
        .add("positive", |term| term.positive_rate.map(Cell::percent));
    if terms.iter().any(|term| term.positive_rate.is_some()) {
        columns = columns.draw(strip::blank(), |term| {
            strip::stack([
                ("positive", term.positive_rate.unwrap_or(0.0)),
                ("negative", term.negative_rate.unwrap_or(0.0)),
            ])
        });
    }
    Section::new(heading).table(
        columns
            .add("negative", |term| term.negative_rate.map(Cell::percent))
            .finish(),
    )
}

fn statistics(corpus: &Exploration) -> Section {
    let (characters, words, sentences) = (&corpus.characters, &corpus.words, &corpus.sentences);
    let panel = |heading, facts: &[(&str, String)]| {
        let facts = facts.iter().map(|(name, value)| Fact::new(*name, value));
        Section::new(heading).with(Block::Facts(facts.collect()))
    };
    Section::new("Statistics").panels([
        panel(
            "Characters",
            &[
                ("total", count(characters.total)),
                ("Arabic letters", percent(characters.arabic_letters)),
                ("other letters", percent(characters.other_letters)),
                ("digits", percent(characters.digits)),
                ("punctuation", percent(characters.punctuation)),
                ("symbols, emoji", percent(characters.symbols)),
            ],
        ),
        panel(
            "Words",
            &[
                ("total", count(words.total)),
                ("different", count(words.distinct)),
                ("richness", format!("{:.3}", words.vocabulary_richness)),
                ("stop words", percent(words.stop_words)),
                (
                    "mean length",
                    format!("{:.2} characters", words.mean_length),
                ),
                ("deviation", format!("{:.2}", words.length_deviation)),
                ("range", count(words.length_range)),
            ],
        ),
        panel(
            "Sentences",
            &[
                ("total", count(sentences.total)),
                ("mean length", format!("{:.2} words", sentences.mean_length)),
                ("deviation", format!("{:.2}", sentences.length_deviation)),
                ("range", count(sentences.length_range)),
            ],
        ),
    ])
}

fn copies(heading: &str, texts: &[RepeatedText]) -> Section {
    const LINES_SHOWN: usize = 3;
    let columns = Columns::of(texts)
        .add("copies", |text| text.rows)
        .add("first lines", |text| {
            text.lines
                .iter()
                .take(LINES_SHOWN)
                .map(u64::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        })
        .add("labels", |text| {
            let labels: Vec<_> = text
                .labels
                .iter()
                .map(|(label, rows)| format!("{rows} {label}"))
                .collect();
            (!labels.is_empty()).then(|| labels.join(", "))
        })
        .add("text", |text| Cell::quote(&text.text));
    Section::new(heading).table(columns.finish())
}

fn conflicts(duplicates: &DuplicateStatistics) -> Section {
    copies("Copies with different labels", &duplicates.conflicts).showing(
        duplicates.conflicts.len(),
        duplicates.conflicting_texts,
        "texts",
    )
}
