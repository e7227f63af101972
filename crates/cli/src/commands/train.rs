use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use mashair::workflow::teach::{Lesson, Teaching};
use mashair::workflow::{check_model_destination, read_rows};
use mashair::{Classifier, Progress, Recipe};

use crate::input::InputArgs;
use crate::model::ModelArgs;
use crate::recipes::{RecipeArgs, recipe_help};
use crate::topics::TopicArgs;
use crate::ui;
use crate::workflow::check_outputs;

#[derive(clap::Args)]
pub struct Args {
    /// Labelled texts, or with --teacher any texts
    file: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[arg(long, default_value = "default", help = recipe_help())]
    recipe: String,
    /// Have this model, such as llm:NAME, label up to --budget of the rows that have no label
    #[arg(long, value_name = "MODEL")]
    teacher: Option<PathBuf>,
    /// Write the rows that the teacher labelled, marked as model-labelled
    #[arg(long, value_name = "OUT", requires = "teacher")]
    teacher_labels: Option<PathBuf>,
    #[command(flatten)]
    adjustments: RecipeArgs,
    #[command(flatten)]
    topics: TopicArgs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> anyhow::Result<()> {
        let recipe = self
            .adjustments
            .recipes(std::slice::from_ref(&self.recipe), seed)?
            .remove(0);
        anyhow::ensure!(
            self.output != *"builtin",
            "`--model builtin` means the built-in model, so choose another name"
        );
        self.models.check_guidelines(&self.teacher)?;
        anyhow::ensure!(
            self.teacher.is_some() || self.models.budget.is_none(),
            "--budget needs a --teacher"
        );
        let model = match &self.teacher {
            Some(teacher) => self.teach(teacher, &recipe)?,
            None if self.topics.topics => {
                let (rows, inputs) = self.topics.read(&self.file, &self.input)?;
                self.check_outputs(&inputs, &recipe)?;
                ui::with_progress("training", |bar| {
                    recipe.fit_topics_with_progress(&rows, bar)
                })?
            }
            None => {
                let corpus = self.input.corpus(&self.file, &[])?;
                self.check_outputs(corpus.table().inputs(), &recipe)?;
                crate::runtime::fetch_base(&recipe)?;
                ui::with_progress("training", |bar| recipe.fit_with_progress(&corpus, bar))?
            }
        };
        ui::notes(model.notes());
        model.save(&self.output)?;
        ui::note(format_args!("saved {}", self.output.display()));
        Ok(())
    }

    fn check_outputs(&self, rows: &[PathBuf], recipe: &Recipe) -> anyhow::Result<()> {
        let others = recipe
            .files()
            .chain(&self.teacher)
            .chain(&self.topics.keywords)
            .chain(&self.models.guidelines);
        let mut inputs = Vec::from_iter(rows.iter().chain(others).cloned());
        inputs.push(self.recipe.as_str().into());
        check_model_destination(&self.output, &inputs)?;
        check_outputs(self.teacher_labels.iter().chain([&self.output]), &inputs)
    }

    fn teach(&self, teacher: &Path, recipe: &Recipe) -> anyhow::Result<Classifier> {
        // With --topics, --labels names the topics.
        let (names, of_topics) = (&self.input.labels, self.topics.topics);
        let teacher = self
            .models
            .open(Some(teacher), if of_topics { &[] } else { names })?;
        let (table, read) = read_rows(&self.file, &self.input.options()?)?;
        ui::read_notes(table.notes());
        self.check_outputs(table.inputs(), recipe)?;
        crate::runtime::fetch_base(recipe)?;
        let mut settings = Teaching::with_budget(self.models.budget.unwrap_or(Teaching::BUDGET));
        (settings.seed, settings.label_map) = (recipe.seed, read.label_map);
        settings.leave_out_other_labels = !self.input.labels.is_empty();
        settings
            .topics_column
            .clone_from(&self.topics.topics_column);
        settings.keywords = self.topics.read_keywords()?;
        let take = |bar: Progress| Lesson::take(&table, &teacher, &settings, bar);
        // A chat model shows its own progress, and its cost when it is dropped.
        let lesson = match teacher.is_remote() {
            _ if of_topics => Lesson::of_topics(&table, &teacher, names, &settings),
            true => take(&|_| ControlFlow::Continue(())),
            false => ui::with_progress("labelling", take),
        }?;
        drop(teacher);
        ui::read_notes(lesson.notes());
        ui::note(&lesson);
        if let Some(path) = &self.teacher_labels {
            ui::guarded(lesson.write(path)?);
        }
        let student = ui::with_progress("training", |bar| lesson.train(recipe, bar))?;
        student.agreement.map(ui::print).transpose()?;
        Ok(student.model)
    }
}
