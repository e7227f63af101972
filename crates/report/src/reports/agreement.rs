//! How far raters agree.

use mashair_eval::{Agreement, Undefined};
use mashair_workflow::agreement::AgreementSummary;

use super::{MOST_PANELS, label_counts};
use crate::chart::strip;
use crate::page::{Block, Fact, Section};
use crate::table::Columns;
use crate::writing::{count, percent};
use crate::{Cell, Page, Report};

impl Report for AgreementSummary {
    fn page(&self) -> Page {
        let agreement = &self.agreement;
        let mut facts = vec![
            Fact::new("raters", count(agreement.raters.len())).detail(self.layout),
            Fact::new("rows", count(self.rows)),
            Fact::new("missing ratings", agreement.missing.to_string()),
        ];
        if self.as_given.is_some() {
            facts.push(
                Fact::new("labels", "polarity alone").detail("strong labels join their side"),
            );
        }
        let binary = self
            .binary
            .as_ref()
            .map(|binary| Block::Headlines(coefficients(binary)));
        let as_given = self
            .as_given
            .as_ref()
            .map(|given| Block::Headlines(coefficients(given)));
        let ratings = agreement
            .categories
            .iter()
            .map(|category| (&category.label, &category.ratings));
        Page::new("Agreement between raters")
            .source(&self.source)
            .with(
                Section::default()
                    .with(Block::Headlines(coefficients(agreement)))
                    .with(Block::Facts(facts))
                    .notes(&self.notes),
            )
            .with(Section::new("On the labels as given").with(as_given))
            .with(
                Section::new("Positive against negative alone")
                    .about("Strong labels join their side, and all other ratings count as missing.")
                    .with(binary),
            )
            .with(pairs(agreement))
            .with(
                Section::new("Labels given")
                    .about("One dominant label makes a kappa low even when raters mostly agree.")
                    .table(label_counts("ratings", ratings)),
            )
            .with(vote(self))
            .with(disputes(self))
    }
}

fn coefficient(
    name: &str,
    value: Option<f64>,
    undefined: Option<Undefined>,
    detail: String,
) -> Fact {
    match value {
        Some(value) => Fact::new(name, format!("{value:.3}")).detail(detail),
        None => Fact::new(name, "undefined")
            .detail(undefined.map(|why| why.to_string()).unwrap_or_default()),
    }
}

fn coefficients(agreement: &Agreement) -> Vec<Fact> {
    let items = |items| format!("{} items", count(items));
    let band = agreement
        .band
        .map(|band| format!("{band}, "))
        .unwrap_or_default();
    let mut facts = vec![
        coefficient(
            "Fleiss' kappa",
            agreement.fleiss_kappa,
            agreement.fleiss_undefined,
            band + &items(agreement.items),
        ),
        coefficient(
            "Krippendorff's alpha",
            agreement.krippendorff_alpha,
            agreement.alpha_undefined,
            items(agreement.alpha_items),
        ),
    ];
    if let Some(mean) = agreement.mean_cohen_kappa {
        facts.push(
            Fact::new("Cohen's kappa", format!("{mean:.3}")).detail("mean over pairs of raters"),
        );
    }
    if let Some(raw) = agreement.raw_agreement {
        facts.push(Fact::new("raw agreement", percent(raw)).detail("of pairs of ratings"));
    }
    facts
}

fn pairs(agreement: &Agreement) -> Section {
    let columns = Columns::of(&agreement.pairs)
        .add("rater", |pair| &pair.raters[0])
        .add("with", |pair| &pair.raters[1])
        .add("items", |pair| pair.items)
        .add("agree", |pair| pair.raw_agreement.map(Cell::percent))
        .add("Cohen's kappa", |pair| {
            pair.cohen_kappa
                .map(|kappa| Cell::number(kappa, 3).styled("strong"))
        })
        .draw(strip::blank(), |pair| {
            let kappa = pair.cohen_kappa.unwrap_or(0.0).max(0.0);
            strip::stack([("series-0", kappa), ("faint neutral", 1.0 - kappa)])
        })
        .add("band", |pair| {
            pair.band
                .map(|band| band.to_string())
                .or(pair.undefined.map(|why| why.to_string()))
        });
    Section::new("Pairs of raters")
        .about("A kappa of 0 is what chance would give, and 1 is full agreement. The bands are Landis and Koch's.")
        .table(columns.finish())
}

fn vote(summary: &AgreementSummary) -> Section {
    let facts = vec![
        Fact::new("gold rows", count(summary.gold))
            .detail(format!("{} unanimous", count(summary.unanimous))),
        Fact::new("disputed rows", count(summary.disputed)),
        Fact::new("unrated rows", count(summary.unrated)),
    ];
    Section::new("Majority vote")
        .about("A row has a gold label when two or more raters, and over half of those who rated it, chose that label.")
        .with(Block::Headlines(facts))
        .table(label_counts("gold rows", &summary.gold_labels))
}

fn disputes(summary: &AgreementSummary) -> Section {
    let mut columns = Columns::of(&summary.disputes)
        .add("line", |dispute| dispute.line.to_string())
        .add("reason", |dispute| dispute.reason);
    let raters = &summary.agreement.raters;
    for (place, rater) in raters.iter().enumerate().take(MOST_PANELS) {
        columns = columns.add(rater, |dispute| {
            dispute.ratings.get(place).and_then(Option::as_ref)
        });
    }
    let columns = columns.add("text", |dispute| dispute.text.as_deref().map(Cell::quote));
    Section::new("Disputed rows")
        .page_only(true)
        .table(columns.finish())
        .showing(summary.disputes.len(), summary.disputed, "disputed rows")
        .showing(MOST_PANELS, raters.len(), "raters")
}
