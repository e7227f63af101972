use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use mashair::corpus::{TextLines, printable};
use mashair::text::Tokens;
use mashair::{Analyzer, AnalyzerConfig, Preset, Recipe, Stemmer};

use crate::input::InputArgs;
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    /// Lines of text, or a table whose text column is read
    #[arg(default_value = "-")]
    file: PathBuf,
    /// default, sudanese, asa or aracust
    #[arg(long, default_value = "default")]
    preset: Preset,
    /// Use a recipe's analyzer in place of a preset
    #[arg(long, conflicts_with = "preset")]
    recipe: Option<String>,
    /// none, light10 or khoja
    #[arg(long)]
    stemmer: Option<Stemmer>,
    /// Remove no stop words
    #[arg(long)]
    keep_stop_words: bool,
    /// Also remove the words in this file
    #[arg(long, value_name = "FILE", conflicts_with = "keep_stop_words")]
    stop_words: Option<PathBuf>,
    /// Give Khoja the roots in this file in place of its own
    #[arg(long, value_name = "FILE")]
    roots: Option<PathBuf>,
    /// Mark the words that a negator governs
    #[arg(long)]
    mark_negation: bool,
    /// Show the text after each step
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    fn words_in(file: &Path) -> Result<Vec<String>> {
        let (mut lines, mut words) = (TextLines::open(file, &Default::default())?, Vec::new());
        while let Some(line) = lines.next_text()? {
            words.extend(line.split_whitespace().map(str::to_owned));
        }
        Ok(words)
    }

    fn config(&self) -> Result<AnalyzerConfig> {
        let mut config = match &self.recipe {
            Some(recipe) => Recipe::resolve(recipe)?.analyzer,
            None => AnalyzerConfig::preset(self.preset),
        };
        config.stemmer = self.stemmer.unwrap_or(config.stemmer);
        if let Some(file) = &self.stop_words {
            config.stop_words.remove = true;
            config.stop_words.words.extend(Self::words_in(file)?);
        }
        if let Some(file) = &self.roots {
            config.roots = mashair::text::WordList::only(Self::words_in(file)?);
        }
        if self.keep_stop_words {
            config = config.keep_stop_words();
        }
        if self.mark_negation {
            config = config.mark_negation(true);
        }
        Ok(config)
    }

    pub fn run(self) -> Result<()> {
        let analyzer = Analyzer::new(&self.config()?)?;
        let mut options = self.input.options()?;
        options.live = true;
        let mut lines = TextLines::open(&self.file, &options)?;
        let mut out = BufWriter::with_capacity(128 << 10, io::stdout().lock());
        let mut tokens = Tokens::default();
        loop {
            while let Some(text) = lines.next_text()? {
                let written = self.write(&analyzer, text, &mut tokens, &mut out);
                written.map_err(ui::of_stdout)?;
            }
            out.flush().map_err(ui::of_stdout)?;
            if !lines.wait()? {
                return Ok(());
            }
        }
    }

    fn write(
        &self,
        analyzer: &Analyzer,
        text: &str,
        tokens: &mut Tokens,
        out: &mut impl Write,
    ) -> io::Result<()> {
        if self.steps {
            for step in analyzer.trace(text) {
                writeln!(out, "{:<24}{}", step.name, printable(&step.text))?;
            }
        } else {
            analyzer.analyze(text, tokens);
            for (index, token) in tokens.iter().enumerate() {
                out.write_all(if index == 0 { b"" } else { b" " })?;
                out.write_all(token.text.as_bytes())?;
            }
        }
        out.write_all(b"\n")
    }
}
