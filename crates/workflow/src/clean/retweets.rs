//! Retweets, known by their text or by the fields that X's API, twarc, snscrape and rtweet fill.

use arabic_text::spelling::trim;
use mashair_corpus::Table;

/// Fields that only a retweet fills.
const MARKS: &str = "retweeted_status retweeted_status_id retweeted_status_id_str \
    referenced_tweets.retweeted.id retweeted_user_id retweeted_username retweetedTweet is_retweet \
    isRetweet retweet_status_id retweet_id retweeted_tweet";
/// Fields that say `retweet` in a retweet.
const KINDS: &str = "referenced_tweets type tweet_type";

/// The columns of a table that tell a retweet.
pub(super) struct Retweets<'a> {
    table: &'a Table,
    marks: Vec<usize>,
    kinds: Vec<usize>,
}

impl<'a> Retweets<'a> {
    pub(super) fn new(table: &'a Table) -> Self {
        let columns = table.columns();
        let text = table.text_column().map_or("", |text| &columns[text]);
        // Only the fields of the post that has the text count, as those under `data.`.
        let post = &text[..text.rfind('.').map_or(0, |dot| dot + 1)];
        let among = |fields: &str| {
            let is_known = |name: &str| fields.split(' ').any(|own| own.eq_ignore_ascii_case(name));
            let is_field = |name: &str| is_known(name) || name.split('.').take(1).any(is_known);
            let tells = |&column: &usize| columns[column].strip_prefix(post).is_some_and(is_field);
            Vec::from_iter((0..columns.len()).filter(tells))
        };
        let (marks, mut kinds) = (among(MARKS), among(KINDS));
        kinds.retain(|column| marks.binary_search(column).is_err());
        Self {
            table,
            marks,
            kinds,
        }
    }

    /// Whether `row`, which has `text`, is one.
    pub(super) fn has(&self, row: usize, text: &str) -> bool {
        let cell = |&column: &usize| self.table.cell(row, column);
        starts_as_retweet(text)
            || self.marks.iter().map(cell).any(is_set)
            || self.kinds.iter().map(cell).any(says_retweet)
    }
}

fn starts_as_retweet(text: &str) -> bool {
    let text = trim(text).trim_start_matches(['"', '“']);
    let rest = text
        .split_at_checked(2)
        .filter(|(start, _)| start.eq_ignore_ascii_case("rt"));
    rest.is_some_and(|(_, rest)| trim(rest).starts_with(['@', ':']))
}

fn is_set(cell: &str) -> bool {
    let mut unset = ",0,0.0,false,no,na,nan,null,none,{}".split(',');
    !unset.any(|word| trim(cell).eq_ignore_ascii_case(word))
}

fn says_retweet(cell: &str) -> bool {
    trim(cell).eq_ignore_ascii_case("retweet") || cell.contains("retweeted")
}
