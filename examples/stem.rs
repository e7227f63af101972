//! Shows each word of a text under Light10 and Khoja.

use mashair::{Analyzer, AnalyzerConfig, Stemmer};

fn main() -> anyhow::Result<()> {
    let text = "يشكر المشتركون الموظفين على تعاونهم وسرعة استجابتهم";
    for stemmer in [Stemmer::Light10, Stemmer::Khoja] {
        println!("{stemmer}");
        let analyzer = Analyzer::new(&AnalyzerConfig::default().with_stemmer(stemmer))?;
        for token in &analyzer.tokens(text) {
            println!("  {}: {}", &text[token.span], token.text);
        }
    }
    Ok(())
}
