//! An xls file as it is, or the parts of an xlsx or ods file, each after a line `=== NAME`.
#![cfg_attr(feature = "libfuzzer", no_main)]

fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let parts = text.split("=== ").filter_map(|part| part.split_once('\n'));
    let file = match text.starts_with("=== ") {
        true => mashair_fuzz::zipped(parts.map(|(name, xml)| (name, xml.trim_end().as_bytes()))),
        false => Some(data.to_vec()),
    };
    mashair_fuzz::check_file(&file.unwrap_or_default(), &Default::default());
}

mashair_fuzz::target!(check);
