//! Classifies texts with the built-in model, and shows the words that decided.

use mashair::Classifier;

fn main() {
    let classifier = Classifier::builtin();
    for text in [
        "الخدمة ممتازة والله",
        "الأكل حلو بس الخدمة زفت",
        "https://example.com",
    ] {
        let verdict = classifier.predict(text);
        let Some((label, confidence)) = verdict.label().zip(verdict.confidence()) else {
            println!("{text}\n  no usable text");
            continue;
        };
        println!("{text}\n  {label}, {:.0}% sure", 100.0 * confidence);
        for word in classifier.explain(text).strongest(2) {
            println!("  {:+.2} {}", word.weight, word.text);
        }
    }
}
