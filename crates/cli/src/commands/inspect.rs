use std::path::PathBuf;

use serde_json::{Map, json};

use crate::model::ModelArgs;
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    /// A saved model, or builtin
    model: PathBuf,
    /// How many terms to show for each label
    #[arg(long, value_name = "N", default_value_t = 15)]
    terms: usize,
    /// Print JSON, with the recipe too
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let model = ModelArgs::default().open(Some(&self.model), &[])?;
        let terms = model.labels().iter().zip(model.strongest_terms(self.terms));
        if self.json {
            let terms: Map<_, _> = terms
                .map(|(label, terms)| (label.clone(), json!(terms)))
                .collect();
            return Ok(ui::print_json(&json!({
                "recipe": model.name(),
                "settings": model.recipe_toml(),
                "labels": model.labels(),
                "columns": model.columns().collect::<Vec<_>>(),
                "notes": model.notes(),
                "terms": terms,
            }))?);
        }
        ui::notes(model.notes());
        if terms.clone().all(|(_, terms)| terms.is_empty()) {
            ui::note(
                "only a linear model whose terms are not hashed can name them; try `predict --explain`",
            );
        }
        ui::print(format_args!("recipe: {}", model.name()))?;
        for (label, terms) in terms {
            ui::print(format_args!("label: {label}"))?;
            for term in terms {
                ui::print(format_args!("  {:7.3}  {}", term.weight, term.term))?;
            }
        }
        Ok(())
    }
}
