//! Normalising, tokenising, stop words and stemming, against Lucene.

use anyhow::Result;
use mashair::text::Tokens;
use mashair::{Analyzer, AnalyzerConfig, Corpus, Stemmer};

use crate::{ask, best_of, compare_rates, number, script};

/// Where Debian's liblucene8-java puts them.
const JARS: &str =
    "/usr/share/java/lucene-core-8.7.0.jar:/usr/share/java/lucene-analyzers-common-8.7.0.jar";

pub fn run() -> Result<()> {
    let jars = std::env::var_os("LUCENE_CLASSPATH").unwrap_or_else(|| JARS.into());
    for name in ["arsarcasm-v2-train", "res1"] {
        let corpus = Corpus::read(name)?;
        let lines: Vec<String> = corpus
            .texts()
            .map(|t| t.replace(['\r', '\n'], " "))
            .collect();
        let megabytes = lines.iter().map(String::len).sum::<usize>() as f64 / 1e6;
        let source = script("LuceneAnalyze.java");
        let lucene = ask(
            "java".as_ref(),
            &["-cp".as_ref(), &jars, source.as_ref()],
            &lines.join("\n"),
        )?;
        let lucene = ("Lucene", megabytes / number(&lucene)?);
        for (stemmer, target) in [(Stemmer::Light10, 3.0), (Stemmer::Khoja, 1.5)] {
            let analyzer = Analyzer::new(&AnalyzerConfig::default().with_stemmer(stemmer))?;
            let mut tokens = Tokens::default();
            let (seconds, ()) = best_of(20, || {
                lines
                    .iter()
                    .for_each(|line| analyzer.analyze(line, &mut tokens));
                Ok(())
            })?;
            compare_rates(
                &format!("{stemmer}, {name}"),
                " MB/s",
                megabytes / seconds,
                lucene,
                target,
            );
        }
    }
    Ok(())
}
