//! Streams whose rows are handed out as they arrive.

use std::io::{self, Write};

use crate::*;

fn open(first: &str) -> (RowReader, io::PipeWriter) {
    let (stream, mut feed) = io::pipe().unwrap();
    feed.write_all(first.as_bytes()).unwrap();
    let reader = RowReader::from_reader(stream, "a pipe", &set(|options| options.live = true));
    (reader.unwrap(), feed)
}

fn next_texts(reader: &mut RowReader) -> Vec<String> {
    let chunk = reader.read_chunk(100).unwrap().unwrap();
    chunk
        .cells(chunk.text_column().unwrap())
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_row_is_handed_out_before_the_next_is_whole() {
    for (first, rest, second) in [
        ("حلو\n\nبا", "رد\n", "بارد"),
        ("id,text\n1,حلو\n2,\"بارد\n", "جدا\"\n", "بارد\nجدا"),
        (
            "{\"text\":\"حلو\"}\n{\"text\":\"با",
            "\",\"note_tweet\":{\"text\":\"بارد\"}}\n",
            "بارد",
        ),
    ] {
        let (mut reader, mut feed) = open(first);
        assert_eq!(next_texts(&mut reader), ["حلو"]);
        feed.write_all(rest.as_bytes()).unwrap();
        assert_eq!(next_texts(&mut reader), [second]);
        drop(feed);
        assert!(reader.read_chunk(100).unwrap().is_none());
    }
}

#[test]
fn however_the_bytes_are_cut_the_rows_are_those_of_the_file() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut csv = csv::Writer::from_writer(Vec::new());
    let mut jsonl = String::new();
    for id in 0..300 {
        let text = awkward_text(&mut random);
        csv.write_record([&id.to_string(), &text]).unwrap();
        jsonl += &format!("{}\n", serde_json::json!({"id": id, "text": text}));
    }
    let files = [
        ("id,text\n", csv.into_inner().unwrap()),
        ("{\"id\":0,\"text\":\"\"}\n", jsonl.into_bytes()),
    ];
    for (first, rest) in files {
        let whole = table("a pipe", [first.as_bytes(), &rest].concat());
        let (reader, mut feed) = open(first);
        std::thread::spawn(move || {
            for piece in rest.chunks(7) {
                feed.write_all(piece).unwrap();
                std::thread::sleep(std::time::Duration::from_micros(20));
            }
        });
        assert_eq!(rows(&reader.into_table().unwrap()), rows(&whole));
    }
}
