//! Teaching topics. A lesson's labels are then cells such as `app:negative;price:positive`.

use std::collections::BTreeSet;

use arabic_text::spelling::is_blank;
use mashair_core::Progress;
use mashair_core::progress::step;
use mashair_corpus::Table;
use mashair_pipeline::{Classifier, Error, Recipe, TopicRows, Topics};

use super::student::KEPT_ASIDE;
use super::{Agreement, Lesson, Student, Teaching};
use crate::{Result, choose};

pub(super) const COLUMN: &str = "topics";

impl<'a> Lesson<'a> {
    /// Has `teacher` find the [topics](Classifier::topic_cells) of chosen rows. A row that has some keeps them.
    pub fn of_topics(
        table: &'a Table,
        teacher: &Classifier,
        names: &[String],
        settings: &Teaching,
    ) -> Result<Self> {
        let of_keywords = settings
            .keywords
            .as_deref()
            .map(Topics::from_keywords)
            .transpose()?;
        let names = of_keywords
            .as_ref()
            .filter(|_| names.is_empty())
            .map_or(names, Topics::names);
        let column = settings
            .topics_column
            .as_ref()
            .map(|name| table.column(name))
            .transpose()?;
        let column = column.or_else(|| table.column(COLUMN).ok());
        let cell = |row| column.map_or("", |column| table.cell(row, column));
        let is_own = |row| !is_blank(cell(row));
        let rows = choose::among_unlabelled(table, is_own, settings.budget, settings.seed)?;
        let text = table.text_column()?;
        let texts = Vec::from_iter(rows.iter().map(|&row| table.cell(row, text)));
        let cells = rows.iter().zip(teacher.topic_cells(&texts, names)?);
        let taught = Vec::from_iter(cells.filter_map(|(&row, cell)| Some((row, cell?))));
        let own = (0..table.len()).filter(|&row| is_own(row));
        Ok(Self {
            table,
            teacher: teacher.title().to_owned(),
            is_of_topics: true,
            keywords: settings.keywords.clone(),
            unanswered: rows.len() - taught.len(),
            taught,
            own: own.map(|row| (row, cell(row).to_owned())).collect(),
            left_out: 0,
            notes: Vec::new(),
        })
    }

    /// The two agree on a row when they find the same topics in it.
    pub(super) fn train_topics(&self, recipe: &Recipe, progress: Progress) -> Result<Student> {
        let column = self.table.text_column()?;
        let rows = self.taught.iter().chain(&self.own);
        let pairs = Vec::from_iter(rows.map(|(row, cell)| (self.table.cell(*row, column), cell)));
        let fit = |pairs: &[(&str, &String)], share| {
            let mut rows = TopicRows::from_pairs(pairs.iter().copied())?;
            if let Some(keywords) = &self.keywords {
                rows = rows.with_keywords(keywords);
            }
            recipe.fit_topics_with_progress(&rows, &step(progress, share))
        };
        let (aside, rest) = pairs.split_at(self.taught.len() / KEPT_ASIDE);
        let mut agreement = None;
        if !aside.is_empty() {
            let trial = fit(rest, 0.0..0.5)?.topics().ok_or(Error::NoTopics)?;
            let agrees = |(text, cell): &&(&str, &String)| {
                let found = trial.find(text);
                BTreeSet::from_iter(found.iter().map(|opinion| &*opinion.topic))
                    == names(cell).collect()
            };
            agreement = Some(Agreement::of(
                aside.iter().filter(agrees).count(),
                aside.len(),
            ));
        }
        let model = fit(&pairs, 0.5..1.0)?.with_unknown_errors();
        Ok(Student { model, agreement })
    }
}

/// The topics in a teacher's cell.
pub(super) fn names(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(';')
        .filter_map(|pair| Some(pair.rsplit_once(':')?.0))
}
