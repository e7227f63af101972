//! `sentencepiece.bpe.model`, which despite its name holds XLM-R's unigram model.

use prost::Message;

use super::SENTENCEPIECE;
use crate::{Error, Result};

/// The fields of SentencePiece's `ModelProto` that tokenising needs.
#[derive(Message)]
struct Model {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<Piece>,
    #[prost(message, optional, tag = "3")]
    normaliser: Option<Normaliser>,
}

#[derive(Message)]
struct Piece {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
}

#[derive(Message)]
struct Normaliser {
    #[prost(bytes, tag = "2")]
    character_map: Vec<u8>,
}

type Pieces = Vec<(String, f64)>;

/// The id of `<unk>`.
pub(super) const UNKNOWN: usize = 3;

/// The pieces with their scores, numbered as XLM-R numbers them, and the map of characters.
pub(super) fn read(bytes: &[u8]) -> Result<(Pieces, Vec<u8>)> {
    let model = Model::decode(bytes).map_err(|error| Error::damaged(SENTENCEPIECE, error))?;
    // It follows the pieces, so a file that is cut between two of them lacks it.
    let normaliser = model
        .normaliser
        .ok_or_else(|| Error::damaged(SENTENCEPIECE, "it has no normaliser"))?;
    let special = |text: &str| (text.to_owned(), 0.0);
    let own = model.pieces.into_iter().skip(3);
    let pieces = ["<s>", "<pad>", "</s>", "<unk>"]
        .map(special)
        .into_iter()
        .chain(own.map(|piece| (piece.text, f64::from(piece.score))))
        .chain([special("<mask>")]);
    Ok((pieces.collect(), normaliser.character_map))
}
