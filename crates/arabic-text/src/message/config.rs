use crate::WordList;
use crate::lexicon::{data, lines};
use crate::settings::settings;

settings! {
    /// Reading a text as a customer's message. All of it is off by default.
    ///
    /// An entry of these lists is a phrase, and braces in it list alternatives: `good {day,night}`.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct MessageConfig {
        /// Whether HTML and the `placeholders` are left out.
        pub drop_markup: bool,
        /// Whether the text is split into [`Clause`](crate::Clause)s, and its greetings are left
        /// out unless it has nothing else.
        pub clauses: bool,
        /// Whether the `names` become [`NAME_TOKEN`](crate::NAME_TOKEN).
        pub mask_names: bool,
        /// What stands where something was taken out, such as `[رابط]` and `USER`, as spelled.
        pub placeholders: WordList,
        /// Countries, peoples, religions and sects.
        pub names: WordList,
        /// Salutations, polite requests and closing formulas.
        pub greetings: WordList,
        /// Good wishes.
        pub blessings: WordList,
        /// Thanks, which are courtesy when they end their clause.
        pub thanks: WordList,
        /// Words that carry on a greeting, a blessing or thanks.
        pub fillers: WordList,
        /// Words such as لكن, which concede all that came before them.
        pub contrasts: WordList,
        /// Words such as رغم, which concede the clause that they open.
        pub concessions: WordList,
        /// Words that set a scene in the past.
        pub past: WordList,
        /// Words such as الحين, which are a contrast after a scene in the past.
        pub present: WordList,
        /// Words that ask for information or a service.
        pub questions: WordList,
    }
}

pub(super) const NAME: u16 = 1;
pub(super) const GREETING: u16 = 1 << 1;
pub(super) const BLESSING: u16 = 1 << 2;
pub(super) const THANKS: u16 = 1 << 3;
pub(super) const FILLER: u16 = 1 << 4;
pub(super) const CONTRAST: u16 = 1 << 5;
pub(super) const CONCESSION: u16 = 1 << 6;
pub(super) const PAST: u16 = 1 << 7;
pub(super) const PRESENT: u16 = 1 << 8;
pub(super) const QUESTION: u16 = 1 << 9;

impl MessageConfig {
    /// Everything on, with the built-in lists.
    pub fn all() -> Self {
        Self {
            drop_markup: true,
            clauses: true,
            mask_names: true,
            ..Self::default()
        }
    }

    /// The lists of phrases that are in use, each with its bit and its built-in file.
    pub(super) fn phrase_lists(&mut self) -> Vec<(u16, &mut WordList, &'static str)> {
        let mut lists = vec![
            (GREETING, &mut self.greetings, data!("message/greetings")),
            (BLESSING, &mut self.blessings, data!("message/blessings")),
            (THANKS, &mut self.thanks, data!("message/thanks")),
            (FILLER, &mut self.fillers, data!("message/fillers")),
            (CONTRAST, &mut self.contrasts, data!("message/contrasts")),
            (
                CONCESSION,
                &mut self.concessions,
                data!("message/concessions"),
            ),
            (PAST, &mut self.past, data!("message/past")),
            (PRESENT, &mut self.present, data!("message/present")),
            (QUESTION, &mut self.questions, data!("message/questions")),
        ];
        lists.retain(|_| self.clauses);
        lists.extend((self.mask_names).then_some((NAME, &mut self.names, data!("message/names"))));
        lists
    }

    pub(crate) fn freeze(&mut self) {
        if self.drop_markup {
            self.placeholders.freeze(placeholders());
        }
        for (_, list, file) in self.phrase_lists() {
            list.freeze(lines(file));
        }
    }
}

/// Ours, then other tools'.
pub(super) fn placeholders() -> impl Iterator<Item = &'static str> {
    lines(data!("placeholders")).chain(lines(data!("message/placeholders")))
}
