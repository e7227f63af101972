//! The published corpora under `MASHAIR_DATA`, against their published counts.

use mashair_corpus::{Catalogue, CatalogueEntry, Supply, data_folder};

use crate::*;

fn fetchable() -> impl Iterator<Item = &'static CatalogueEntry> {
    let is_readable = |dataset: &CatalogueEntry| {
        cfg!(feature = "xlsx") || !dataset.files[0].path.ends_with(".xlsx")
    };
    Catalogue::builtin()
        .datasets()
        .iter()
        .filter(move |dataset| dataset.supply == Supply::Download && is_readable(dataset))
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn every_name_gives_its_rows() {
    for dataset in fetchable() {
        let read = Table::read(&dataset.name, &ReadOptions::default()).unwrap();
        assert_eq!(Some(read.len()), dataset.rows, "{}", dataset.name);
        assert!(
            dataset
                .layout
                .raters
                .iter()
                .all(|rater| read.column(rater).is_ok())
        );
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn every_file_reads_by_path_as_it_does_by_name() {
    let default = ReadOptions::default();
    for dataset in fetchable().filter(|dataset| dataset.layout.filter.is_none()) {
        let by_name = Table::read(&dataset.name, &default).unwrap();
        let parts: Vec<_> = dataset
            .paths(&data_folder())
            .iter()
            .map(|path| Table::read(path, &default).unwrap())
            .collect();
        assert_eq!(
            Some(parts.iter().map(Table::len).sum()),
            dataset.rows,
            "{}",
            dataset.name
        );
        for role in [Table::text_column, Table::label_column] {
            // Nothing marks a column of sarcasm as the label.
            let (Ok(column), Ok(_)) = (role(&by_name), role(&parts[0])) else {
                assert!(role(&by_name).is_err() || dataset.name == "isarcasmeval");
                continue;
            };
            let by_path = parts
                .iter()
                .flat_map(|part| part.cells(role(part).unwrap()));
            for (by_path, by_name) in by_path.zip(by_name.cells(column)) {
                assert_eq!(by_path, by_name, "{}", dataset.name);
            }
        }
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn csv_files_read_as_the_csv_crate_reads_them() {
    let paths = fetchable().flat_map(|dataset| dataset.paths(&data_folder()));
    for path in paths.filter(|path| path.extension().unwrap() == "csv") {
        let ours = Table::read(&path, &ReadOptions::default()).unwrap();
        let theirs: Vec<_> = csv::Reader::from_path(&path)
            .unwrap()
            .records()
            .map(|record| record.unwrap())
            .collect();
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in rows(&ours).into_iter().zip(theirs) {
            assert_eq!(
                ours,
                theirs.iter().collect::<Vec<_>>(),
                "{}",
                path.display()
            );
        }
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn labels_have_their_published_counts() {
    // In the order of the classes: any other label, negative, neutral, positive.
    let counts: [(&str, &[usize]); 13] = [
        ("mawqif", &[1_108, 1_280, 1_733]),
        ("tunizi", &[4_372, 4_838]),
        ("isarcasmeval", &[3_557, 945]),
        ("sudsenti2", &[1_973, 2_027]),
        ("sudsenti3", &[2_639, 1_947, 2_523]),
        ("msac", &[1_000, 1_000]),
        ("astd", &[6_691, 1_684, 832, 799]),
        ("ajgt", &[900, 900]),
        ("arsarcasm-v2-train", &[4_621, 5_747, 2_180]),
        ("semeval", &[2_819, 3_308, 1_948]),
        ("saudi-banks", &[8_669, 1_236, 2_143]),
        ("prod", &[863, 308, 3_101]),
        ("res1", &[2_418, 5_946]),
    ];
    for (name, counts) in counts {
        if fetchable().any(|dataset| dataset.name == name) {
            assert_eq!(Corpus::read(name).unwrap().class_counts(), counts, "{name}");
        }
    }
    let raters = Table::read("afrisenti-moroccan-raters", &ReadOptions::default()).unwrap();
    assert_eq!(
        rows(&raters)
            .iter()
            .filter(|row| row[5..].iter().all(|label| !label.is_empty()))
            .count(),
        5_980
    );
}

#[cfg(feature = "xlsx")]
#[test]
#[ignore = "needs MASHAIR_DATA"]
fn each_bank_has_its_published_counts() {
    let banks = Corpus::read("saudi-banks").unwrap();
    for (bank, counts) in [
        ("AlRajhi", [5_308, 894, 1_573]),
        ("SNB", [2_365, 199, 141]),
        ("Alinma", [562, 137, 221]),
        ("SAIB", [434, 6, 208]),
    ] {
        let rows = banks
            .column("bank")
            .unwrap()
            .enumerate()
            .filter(|(_, name)| *name == bank);
        assert_eq!(
            banks
                .subset(&rows.map(|(row, _)| row).collect::<Vec<_>>())
                .class_counts(),
            counts,
            "{bank}"
        );
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn the_hotel_reviews_have_their_published_opinions() {
    for (name, count) in [
        ("semeval-hotels-train", 10_509),
        ("semeval-hotels-test", 2_604),
    ] {
        let read = Table::read(name, &ReadOptions::default()).unwrap();
        let cells = read.cells(read.column("opinions").unwrap());
        assert_eq!(
            cells.map(|cell| cell.matches(':').count()).sum::<usize>(),
            count
        );
    }
}
