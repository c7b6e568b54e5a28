//! Finds the word that a slip of the fingers was meant to be.

/// A word may have one slip for this many of its letters.
const LETTERS_PER_SLIP: usize = 3;
const MAX_SLIPS: usize = 2;

/// The candidate that is closest to `word`, if any is close. Capitals make no difference.
pub(super) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = letters(word);
    let allowed = (typed.len() / LETTERS_PER_SLIP).min(MAX_SLIPS);
    let of_like_length = candidates.into_iter().filter(|other| other.chars().count().abs_diff(typed.len()) <= allowed);
    let scored = of_like_length.map(|other| (slips(&typed, &letters(other)), other));
    scored.filter(|&(count, _)| count <= allowed).min().map(|(_, other)| other)
}

fn letters(word: &str) -> Vec<char> {
    word.chars().map(|letter| letter.to_ascii_lowercase()).collect()
}

/// How many letters must be added, dropped, changed or swapped with the next to turn `a` into `b`.
fn slips(a: &[char], b: &[char]) -> usize {
    // `rows[i][j]` is the answer for the first `i` letters of `a` and the first `j` of `b`.
    let mut rows: Vec<Vec<usize>> = vec![(0..=b.len()).collect()];
    for (i, &ours) in a.iter().enumerate() {
        let mut row = vec![i + 1];
        for (j, &theirs) in b.iter().enumerate() {
            let changed = rows[i][j] + usize::from(ours != theirs);
            let mut best = changed.min(rows[i][j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && ours == b[j - 1] && theirs == a[i - 1] {
                best = best.min(rows[i - 1][j - 1] + 1);
            }
            row.push(best);
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_close_words_are_suggested() {
        let words = ["stove", "stone_bricks", "lit", "7"];
        for typed in ["stvoe", "Stove", "stov", "stoove", "stove "] {
            assert_eq!(nearest(typed, words), Some("stove"), "{typed}");
        }
        assert_eq!(nearest("lti", words), Some("lit"));
        for typed in ["8", "oven", "bricks", ""] {
            assert_eq!(nearest(typed, words), None, "{typed}");
        }
    }
}
