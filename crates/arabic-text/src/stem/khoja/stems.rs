//! Every stem that the patterns make from the roots, so that matching them all is one look-up.

use foldhash::HashMap;

use super::letters::{Letters, code};
use super::patterns::{
    ASSIMILATED, DOUBLED, Group, HOLLOW, HOLLOW_YEH, IRREGULAR, QUADRILITERAL, REGULAR,
};
use super::{Costs, IMPOSSIBLE, scaled};
use crate::chars;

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

/// What a root that is not among the common ones adds to a reading's cost.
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
}

fn parse(groups: &[Group]) -> Vec<Pattern> {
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
    };
    groups
        .iter()
        .flat_map(|&(kinds, group)| group.iter().map(move |entry| pattern(kinds, entry)))
        .collect()
}

/// For each stem and kind of stem, the cheapest reading: its cost, with the root's index below it.
pub(super) fn all(roots: &[Root]) -> HashMap<u64, Costs> {
    let [
        regular,
        hollow,
        hollow_yeh,
        assimilated,
        doubled,
        quadriliteral,
    ] = [
        REGULAR,
        HOLLOW,
        HOLLOW_YEH,
        ASSIMILATED,
        DOUBLED,
        QUADRILITERAL,
    ]
    .map(parse);
    let mut table = HashMap::default();
    table.reserve(roots.len().min(5000) * 50);
    for (index, root) in (0..).zip(roots) {
        let base = scaled(if root.is_common { 0 } else { RARE_ROOT }) + index;
        let mut speller = Speller {
            table: &mut table,
            root: &root.letters,
            base,
            kinds: &[],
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
        if second == third {
            speller.add(&doubled);
        }
    }
    for &(kind, stem, root) in IRREGULAR {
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

fn is_weak(letter: u8) -> bool {
    letter == WAW || letter == YEH
}

/// Spells one root's stems, with the sound changes that its letters bring about.
struct Speller<'a> {
    table: &'a mut HashMap<u64, Costs>,
    root: &'a [u8],
    base: u32,
    kinds: &'static [usize],
}

impl Speller<'_> {
    fn add(&mut self, patterns: &[Pattern]) {
        for pattern in patterns {
            self.kinds = pattern.kinds;
            self.spell(Letters::default(), &pattern.shape, pattern.cost);
        }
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
                self.spell(stem, &[SECOND], cost + 2 * u32::from(after_alef));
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
        } else {
            self.store(stem.then(own), cost);
            self.store(stem.then(YEH), cost + u32::from(own != YEH));
            self.store(stem.then(ALEF), cost + 2 + u32::from(own == YEH));
            self.store(stem, cost + 4);
        }
    }

    fn store(&mut self, stem: Letters, cost: u32) {
        let costs = self.table.entry(stem.bits).or_insert([IMPOSSIBLE; 4]);
        for &kind in self.kinds {
            costs[kind] = costs[kind].min(self.base + scaled(cost));
        }
    }
}
