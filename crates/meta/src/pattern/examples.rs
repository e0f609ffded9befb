//! Texts made by random walks through a translated pattern. Anchors and flags are passed over.

use fastrand::Rng;

const MOST_DEPTH: usize = 50;
const MOST_STEPS: usize = 5000;
/// What a dot or a negated class chooses from.
const USUAL: &str = "aZ0_-./: @";

enum Part {
    OneOf(Vec<Vec<Part>>),
    Class(Vec<(char, char)>),
    Repeat(Box<Part>, u32, u32),
}

pub fn of(translated: &str, count: usize) -> Vec<String> {
    let (whole, mut random) = (Reader(translated).choices(0), Rng::with_seed(1));
    let example = |round: usize| {
        let (mut text, mut steps) = (String::new(), MOST_STEPS);
        // The first are the shortest, and later ones longer.
        whole.write(&mut text, &mut random, (round as u32).div_ceil(8), &mut steps);
        text
    };
    (0..count).map(example).collect()
}

impl Part {
    fn write(&self, text: &mut String, random: &mut Rng, surplus: u32, steps: &mut usize) {
        let Some(left) = steps.checked_sub(1) else { return };
        *steps = left;
        match self {
            Self::OneOf(choices) => pick(random, choices)
                .into_iter()
                .flatten()
                .for_each(|part| part.write(text, random, surplus, steps)),
            Self::Class(ranges) => {
                text.extend(pick(random, ranges).map(|(low, high)| if random.bool() { *low } else { *high }))
            }
            Self::Repeat(part, least, most) => {
                let takes_all = surplus > 2 && *most < u32::MAX && random.bool();
                let times = if takes_all { *most } else { (least + random.u32(..=surplus)).min(*most) };
                (0..times).for_each(|_| part.write(text, random, surplus, steps));
            }
        }
    }
}

/// By a 32-bit draw, so that wasm picks what a 64-bit machine does.
fn pick<'a, T>(random: &mut Rng, items: &'a [T]) -> Option<&'a T> {
    items.get(random.u32(..items.len().max(1) as u32) as usize)
}

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).inspect(|rest| self.0 = rest).is_some()
    }

    fn until(&mut self, end: char) -> &'a str {
        let before;
        (before, self.0) = self.0.split_once(end).unwrap_or((self.0, ""));
        before
    }

    fn character(&mut self) -> char {
        if self.eat("\\x{") {
            return u32::from_str_radix(self.until('}'), 16).ok().and_then(char::from_u32).unwrap_or('a');
        }
        let mut characters = self.0.chars();
        let next = characters.next();
        self.0 = characters.as_str();
        next.unwrap_or_default()
    }

    /// Up to the end of the group.
    fn choices(&mut self, depth: usize) -> Part {
        let (mut choices, mut parts) = (Vec::new(), Vec::new());
        while !self.0.is_empty() && !self.eat(")") && depth < MOST_DEPTH {
            if self.eat("|") {
                choices.push(std::mem::take(&mut parts));
            } else if let Some((least, most)) = self.counts() {
                self.eat("?");
                let repeated = parts.pop().map(|part| Part::Repeat(Box::new(part), least, most));
                parts.extend(repeated);
            } else {
                parts.push(self.operand(depth));
            }
        }
        choices.push(parts);
        Part::OneOf(choices)
    }

    fn counts(&mut self) -> Option<(u32, u32)> {
        if self.eat("{") {
            let inside = self.until('}');
            let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
            return Some((least.parse().unwrap_or(0), most.parse().unwrap_or(u32::MAX)));
        }
        let operators = [("*", (0, u32::MAX)), ("+", (1, u32::MAX)), ("?", (0, 1))];
        operators.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, counts)| counts)
    }

    fn operand(&mut self, depth: usize) -> Part {
        let all_but = |ranges: &[(char, char)]| {
            let allowed =
                USUAL.chars().filter(|c| ranges.iter().all(|(low, high)| !(low..=high).contains(&c)));
            Part::Class(allowed.map(|c| (c, c)).collect())
        };
        if ["^", "$", "\\A", "\\z", "\\b", "\\B"].iter().any(|anchor| self.eat(anchor)) {
            Part::OneOf(Vec::new())
        } else if self.eat("(?") {
            self.0 = self.0.trim_start_matches(['i', 'm', 's', 'U', '-']);
            if self.character() == ':' { self.choices(depth + 1) } else { Part::OneOf(Vec::new()) }
        } else if self.eat("(") {
            self.choices(depth + 1)
        } else if self.eat(".") {
            all_but(&[])
        } else if self.eat("[") {
            let (is_negated, mut ranges) = (self.eat("^"), Vec::new());
            while !self.0.is_empty() && !self.eat("]") {
                let (low, _, high) = (self.character(), self.character(), self.character());
                ranges.push((low, high));
            }
            if is_negated { all_but(&ranges) } else { Part::Class(ranges) }
        } else {
            let literal = self.character();
            Part::Class(vec![(literal, literal)])
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::pattern::Pattern;

    #[test]
    fn examples_match_and_differ() {
        for source in
            [r"^v?[0-9]+\.\d+(-(alpha|beta)\d{1,3})?$", r"^[^/\s]+/(?i:x|y).$", r"^\$\{[a-z_]{2,}?\}$"]
        {
            let pattern = Pattern::new(source).unwrap();
            let mut examples = pattern.examples(40);
            assert!(examples.iter().all(|text| pattern.is_match(text) == Some(true)), "{examples:?}");
            examples.dedup();
            assert!(examples.len() > 20, "{examples:?}");
        }
    }
}
