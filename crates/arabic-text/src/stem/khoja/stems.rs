//! Every stem that the patterns make from the roots, so that matching them all is one look-up.

use foldhash::HashMap;

use super::letters::{Letters, code};
use super::patterns::{
    ASSIMILATED, DOUBLED, Group, HOLLOW, HOLLOW_YEH, IRREGULAR, QUADRILITERAL, REGULAR,
};
use super::revised::{self, ROOT_COSTS, SHORT_LISTED_STEM, UNKNOWN_FORM, Usage};
use super::{Costs, IMPERFECT, IMPOSSIBLE, NOUN, PAST, scaled};
use crate::{RootRules, chars};

const HAMZA: u8 = code(chars::HAMZA);
const ALEF: u8 = code(chars::ALEF);
const WAW: u8 = code(chars::WAW);
const YEH: u8 = code(chars::YEH);
const TEH: u8 = code('ت');
/// In a pattern, the root's letters. These are beyond every letter's code.
const FIRST: u8 = 32;
const SECOND: u8 = 33;
const THIRD: u8 = 34;
const FOURTH: u8 = 35;

/// What a root that is not among the common ones adds to a reading's cost, in the original rules.
const RARE_ROOT: u32 = 5;

/// A root of the dictionary.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Root {
    /// The codes of its letters.
    pub letters: Vec<u8>,
    pub text: String,
    pub is_common: bool,
}

/// The codes of a root's letters, in which every alef is a hamza.
pub(super) fn root_letters(root: &str) -> Option<Vec<u8>> {
    let letters = Letters::new(root).filter(|letters| matches!(letters.len, 3 | 4))?;
    let codes = (0..letters.len)
        .rev()
        .map(|index| letters.nth_back(index) as u8);
    Some(
        codes
            .map(|code| if code == ALEF { HAMZA } else { code })
            .collect(),
    )
}

struct Pattern {
    shape: Vec<u8>,
    kinds: &'static [usize],
    cost: u32,
    /// The derived verb form that it belongs to.
    form: Option<u8>,
}

fn parse(groups: &[&[Group]]) -> Vec<Pattern> {
    let slot = |c| {
        "فعلق"
            .chars()
            .position(|slot| slot == c)
            .map_or(code(c), |at| FIRST + at as u8)
    };
    let pattern = |kinds, &(shape, cost): &(&str, u32)| Pattern {
        shape: shape.chars().map(slot).collect(),
        kinds,
        cost,
        form: revised::form_of(shape, kinds),
    };
    groups
        .iter()
        .copied()
        .flatten()
        .flat_map(|&(kinds, group)| group.iter().map(move |entry| pattern(kinds, entry)))
        .collect()
}

/// For each stem and kind of stem, the cheapest reading: its cost, with the root's index below it.
pub(super) fn all(roots: &[Root], rules: RootRules) -> HashMap<u64, Costs> {
    let is_revised = rules == RootRules::Revised;
    let added = |groups: &'static [Group]| if is_revised { groups } else { &[] };
    let regular = parse(&[REGULAR, added(revised::REGULAR)]);
    let hollow = parse(&[HOLLOW, added(revised::HOLLOW)]);
    let [hollow_yeh, assimilated, doubled, quadriliteral, first_hamza] = [
        HOLLOW_YEH,
        ASSIMILATED,
        DOUBLED,
        QUADRILITERAL,
        added(revised::FIRST_HAMZA),
    ]
    .map(|groups| parse(&[groups]));
    let (usages, unlisted) = (is_revised.then(revised::usages), Usage::default());
    let mut table = HashMap::default();
    table.reserve(roots.len().min(5000) * 50);
    for (index, root) in (0..).zip(roots) {
        let listed = usages.as_ref().map(|all| all.get(&root.letters));
        let usage = listed.map(|usage| usage.unwrap_or(&unlisted));
        let rarity = match listed {
            None => RARE_ROOT * u32::from(!root.is_common),
            Some(_) if root.is_common => ROOT_COSTS[0],
            Some(Some(_)) => ROOT_COSTS[1],
            Some(None) => ROOT_COSTS[2],
        };
        for &(kind, stem) in usage.map_or(&[][..], |usage| &usage.stems) {
            let stem = Letters::new(stem).unwrap_or_default();
            let cost = SHORT_LISTED_STEM * u32::from(stem.len < 3);
            keep_cheapest(&mut table, stem, kind, scaled(cost) + index);
        }
        let mut speller = Speller {
            table: &mut table,
            root: &root.letters,
            base: scaled(rarity) + index,
            usage,
            pattern: &regular[0],
        };
        let &[first, second, third] = root.letters.as_slice() else {
            speller.add(&quadriliteral);
            continue;
        };
        speller.add(&regular);
        if is_weak(second) && !is_weak(third) {
            speller.add(&hollow);
            if second == YEH {
                speller.add(&hollow_yeh);
            }
        }
        if first == WAW {
            speller.add(&assimilated);
        }
        if first == HAMZA {
            speller.add(&first_hamza);
        }
        if second == third {
            speller.add(&doubled);
        }
    }
    for &(kind, stem, root) in IRREGULAR.iter().filter(|_| !is_revised) {
        let root = root_letters(root);
        let index = roots
            .iter()
            .position(|known| Some(&known.letters) == root.as_ref());
        if let (Some(stem), Some(index)) = (Letters::new(stem), index) {
            table.entry(stem.bits).or_insert([IMPOSSIBLE; 4])[kind] = index as u32;
        }
    }
    table
}

fn keep_cheapest(table: &mut HashMap<u64, Costs>, stem: Letters, kind: usize, reading: u32) {
    let cheapest = &mut table.entry(stem.bits).or_insert([IMPOSSIBLE; 4])[kind];
    *cheapest = reading.min(*cheapest);
}

fn is_weak(letter: u8) -> bool {
    letter == WAW || letter == YEH
}

/// Spells one root's stems, with the sound changes that its letters bring about.
struct Speller<'a> {
    table: &'a mut HashMap<u64, Costs>,
    root: &'a [u8],
    base: u32,
    /// Only under the revised rules.
    usage: Option<&'a Usage>,
    pattern: &'a Pattern,
}

impl<'a> Speller<'a> {
    fn add(&mut self, patterns: &'a [Pattern]) {
        let root = self.root;
        let changes = |&letter: &u8| is_weak(letter) || letter == HAMZA;
        let is_irregular = root.len() == 3 && (root.iter().any(changes) || root[1] == root[2]);
        for pattern in patterns {
            self.pattern = pattern;
            let cost = match self.usage.filter(|_| is_irregular).zip(pattern.form) {
                Some((usage, form)) if usage.forms.contains(&form) => {
                    pattern.cost.saturating_sub(2)
                }
                Some(_) => pattern.cost + UNKNOWN_FORM,
                None => pattern.cost,
            };
            // Few roots really lose their first letter, and those that do are listed.
            let headless = self.surcharge(4) * u32::from(!pattern.shape.contains(&FIRST));
            self.spell(Letters::default(), &pattern.shape, cost + headless);
        }
    }

    /// `cost` under the revised rules, unless the pattern is a derived form, which pays by itself.
    fn surcharge(&self, cost: u32) -> u32 {
        cost * u32::from(self.usage.is_some() && self.pattern.form.is_none())
    }

    /// Stores every way to go on from `stem` with the rest of a pattern.
    fn spell(&mut self, stem: Letters, shape: &[u8], cost: u32) {
        let root = self.root;
        let is_triliteral = root.len() == 3;
        match *shape {
            [] => self.store(stem, cost),
            [FIRST, TEH, ref rest @ ..] => self.spell_infix(stem, rest, cost),
            [SECOND, THIRD] if is_triliteral && root[1] == root[2] && !is_weak(root[2]) => {
                // After an alef, the stem is more likely hollow: حال is seldom from حلل.
                let after_alef = stem.nth_back(0) == usize::from(ALEF);
                self.spell(
                    stem,
                    &[SECOND],
                    cost + 2 * u32::from(after_alef) + self.surcharge(2),
                );
                self.spell(stem.then(root[1]), &[THIRD], cost + 1);
            }
            [THIRD] if is_triliteral && is_weak(root[2]) => self.spell_weak_end(stem, cost),
            [slot @ FIRST..=FOURTH, ref rest @ ..] => {
                self.spell_letter(stem, root[usize::from(slot - FIRST)], rest, cost);
            }
            [letter, ref rest @ ..] => self.spell(stem.then(letter), rest, cost),
        }
    }

    fn spell_letter(&mut self, stem: Letters, letter: u8, rest: &[u8], cost: u32) {
        if letter != HAMZA {
            return self.spell(stem.then(letter), rest, cost);
        }
        // A hamza may sit on an alef, and beside another alef the two are written آ.
        let after_alef = stem.nth_back(0) == usize::from(ALEF);
        if stem.len > 0 || rest.first() != Some(&ALEF) {
            self.spell(stem.then(HAMZA), rest, cost);
        }
        if after_alef && !rest.is_empty() || rest.first() == Some(&ALEF) {
            self.spell(stem, rest, cost + 2);
        } else if !after_alef {
            self.spell(stem.then(ALEF), rest, cost + u32::from(stem.len > 0));
        }
    }

    /// The ت of افتعل takes after the letter before it: اصطدم, ازدهر, ادعى.
    fn spell_infix(&mut self, stem: Letters, rest: &[u8], cost: u32) {
        let first = self.root[0];
        let is_one_of = |letters: [char; 3]| letters.map(code).contains(&first);
        let infix: &[u8] = if is_one_of(['ت', 'د', 'ط']) {
            &[]
        } else if is_one_of(['ص', 'ض', 'ظ']) {
            &[code('ط')]
        } else if first == code('ز') {
            &[code('د')]
        } else {
            &[TEH]
        };
        self.spell(
            infix
                .iter()
                .fold(stem.then(first), |stem, &letter| stem.then(letter)),
            rest,
            cost,
        );
    }

    /// A final و or ي turns into ي, ى or ا, into a hamza after an alef, or drops out.
    fn spell_weak_end(&mut self, stem: Letters, cost: u32) {
        let own = self.root[2];
        let last = stem.nth_back(0) as u8;
        let is_radical = last == self.root[1];
        if last == ALEF && !is_radical {
            self.store(stem.then(HAMZA), cost);
            self.store(stem.then(own), cost + 1);
            self.store(stem.then(YEH), cost + 2);
            self.store(stem, cost + 5);
        } else if is_weak(last) && !is_radical {
            self.store(stem, cost + 2);
        } else if self.usage.is_some() {
            self.spell_weak_end_by_kind(stem, cost);
        } else {
            self.store(stem.then(own), cost);
            self.store(stem.then(YEH), cost + u32::from(own != YEH));
            self.store(stem.then(ALEF), cost + 2 + u32::from(own == YEH));
            self.store(stem, cost + 4);
        }
    }

    /// The letter that is left depends on the kind of stem, and before some endings none is. Those
    /// endings are stored as part of the stem.
    fn spell_weak_end_by_kind(&mut self, stem: Letters, cost: u32) {
        let is_bare = self.pattern.shape.len() == 3;
        let keeps_waw = is_bare && self.root[2] == WAW;
        let [waw, yeh] = if keeps_waw { [0, 2] } else { [9, 0] };
        for &kind in self.pattern.kinds {
            let endings: &[(&str, u32)] = match kind {
                NOUN if is_bare => &[("و", waw + 1), ("ي", yeh + 1), ("ا", 4), ("", 9)],
                NOUN => &[("ي", 0), ("ا", 3), ("", 6), ("ون", 5), ("ين", 4)],
                PAST => &[
                    ("ي", yeh),
                    ("ا", 3 - yeh),
                    ("ت", 3),
                    ("وا", 2),
                    ("و", 6),
                    ("", 8),
                ],
                IMPERFECT => &[
                    ("و", waw.min(6)),
                    ("ي", yeh),
                    ("ا", 4),
                    ("ون", 2),
                    ("وا", 2),
                    ("ين", 6),
                    ("", 6),
                ],
                _ => &[("و", waw), ("ي", yeh)],
            };
            for &(ending, extra) in endings {
                let stem = ending.chars().map(code).fold(stem, Letters::then);
                keep_cheapest(self.table, stem, kind, self.base + scaled(cost + extra));
            }
        }
    }

    fn store(&mut self, stem: Letters, cost: u32) {
        let costs = self.table.entry(stem.bits).or_insert([IMPOSSIBLE; 4]);
        for &kind in self.pattern.kinds {
            costs[kind] = costs[kind].min(self.base + scaled(cost));
        }
    }
}
