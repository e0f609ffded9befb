//! Values of a schema that are likely to change what some CEL rules say: they vary the fields that the rules name,
//! around the literals that the rules hold.

use std::collections::BTreeSet;

use fastrand::Rng;
use kubecompat_document::{Json, JsonMut};
use kubecompat_engine::custom::sample::{Sampler, described_texts, texts};
use kubecompat_structural::{Schema, Shape};
use serde_json::Value;

const MOST_DEPTH: usize = 6;
const MOST_ITEMS: i64 = 300;

pub struct Variety<'a> {
    sampler: Sampler<'a>,
    names: BTreeSet<String>,
    texts: Vec<String>,
    numbers: Vec<i64>,
    random: Rng,
    drawn: usize,
}

impl<'a> Variety<'a> {
    pub fn new<'r>(sampler: Sampler<'a>, rules: impl IntoIterator<Item = &'r str>) -> Self {
        let (mut names, mut texts, mut numbers) = (BTreeSet::new(), Vec::new(), vec![0]);
        for rule in rules {
            // Every second piece is between quotes.
            for (index, piece) in rule.split(['\'', '"']).enumerate() {
                texts.extend((index % 2 == 1).then(|| piece.to_string()));
                for word in piece.split(|c: char| !c.is_alphanumeric() && c != '_') {
                    numbers.extend(word.parse::<i64>());
                    names.insert(plain_name(word));
                }
            }
        }
        Self { sampler, names, texts, numbers, random: Rng::with_seed(1), drawn: 0 }
    }

    pub fn next(&mut self, schema: Schema) -> Value {
        self.drawn += 1;
        self.value(schema, 0)
    }

    /// By a 32-bit draw, so that wasm picks what a 64-bit machine does.
    fn pick<T>(&mut self, mut choices: Vec<T>) -> Option<T> {
        let index = self.random.u32(..choices.len().max(1) as u32) as usize;
        (index < choices.len()).then(|| choices.swap_remove(index))
    }

    fn near_numbers(&self) -> impl Iterator<Item = i64> {
        self.numbers.iter().flat_map(|number| [-1, 0, 1].map(|step| number.saturating_add(step)))
    }

    fn value(&mut self, schema: Schema, depth: usize) -> Value {
        let candidates: Vec<Value> = match schema.shape() {
            _ if schema.has("enum") => schema.items("enum").to_vec(),
            _ if depth > MOST_DEPTH => Vec::new(),
            Shape::Object => return self.object(schema, depth),
            Shape::List(item) => return self.list(schema, item, depth),
            Shape::Map(entry) => return self.map(schema, entry, depth),
            Shape::Bool => vec![true.into(), false.into()],
            Shape::Int | Shape::Double => self.numbers_for(schema),
            Shape::IntOrString => [self.numbers_for(schema), self.texts_for(schema)].concat(),
            _ => self.texts_for(schema),
        };
        let fitting =
            candidates.into_iter().filter(|candidate| self.sampler.accepts(schema, candidate)).collect();
        self.pick(fitting).unwrap_or_else(|| self.sampler.value(schema))
    }

    fn numbers_for(&self, schema: Schema) -> Vec<Value> {
        let bounds =
            ["minimum", "maximum", "default"].into_iter().filter_map(|keyword| schema.at(keyword).as_i64());
        self.near_numbers().chain(bounds).chain([2, 1_000_000]).map(Value::from).collect()
    }

    fn texts_for(&mut self, schema: Schema) -> Vec<Value> {
        if !self.texts.is_empty() && self.random.u8(..3) == 0 {
            return self.texts.iter().cloned().map(Value::from).collect();
        }
        let lengths = self.near_numbers().filter(|length| (0..5000).contains(length));
        let of_rules =
            self.texts.iter().flat_map(|text| [text.clone(), format!("{text}a"), format!("a{text}")]);
        let own: Vec<Value> =
            of_rules.chain(lengths.map(|length| "a".repeat(length as usize))).map(Value::from).collect();
        if self.random.bool() {
            return own;
        }
        // Plain words make the clearest proofs, so addresses and dates come in later.
        texts(schema, 0).into_iter().take(2 + self.drawn / 4).chain(described_texts(schema, 12)).collect()
    }

    fn object(&mut self, schema: Schema, depth: usize) -> Value {
        let mut object = self.sampler.value(schema);
        // A rule such as `self == oldSelf` names no field, and is about them all.
        let names_none =
            depth == 0 && schema.properties().all(|(name, _)| !self.names.contains(&plain_name(name)));
        for (name, inner) in
            schema.properties().filter(|(name, _)| !matches!(*name, "apiVersion" | "metadata"))
        {
            if (names_none || self.names.contains(&plain_name(name)))
                && (schema.requires(name) || self.random.u8(..3) > 0)
            {
                object.set_entry("", name, self.value(inner, depth + 1));
            }
        }
        object
    }

    fn list(&mut self, schema: Schema, item: Schema, depth: usize) -> Value {
        let (least, most) = (schema.int("minItems"), schema.at("maxItems").as_i64().unwrap_or(MOST_ITEMS));
        let lengths = self
            .near_numbers()
            .chain([1, 2, 2, least])
            .filter(|length| (least..=most.min(MOST_ITEMS)).contains(length));
        match self.pick(lengths.collect()).unwrap_or(least) {
            2 if self.random.u8(..3) == 0 => vec![self.value(item, depth + 1); 2].into(),
            length @ 0..=2 => (0..length).map(|_| self.value(item, depth + 1)).collect(),
            length => self.sampler.list(schema, length),
        }
    }

    fn map(&mut self, schema: Schema, entry: Schema, depth: usize) -> Value {
        let sizes = self.near_numbers().filter(|size| (0..MOST_ITEMS).contains(size)).collect();
        let size = self.pick(sizes).unwrap_or(0);
        let mut map = self.sampler.map(schema, size, 0);
        if let Some(key) = self.pick([self.texts.clone(), vec!["key".into(), "Not a name!".into()]].concat())
            && self.random.bool()
        {
            map.set_entry("", &key, self.value(entry, depth + 1));
        }
        map
    }
}

/// Without what a rule has to escape in a name.
fn plain_name(name: &str) -> String {
    let unescaped = ["__dash__", "__dot__", "__slash__"]
        .iter()
        .fold(name.to_string(), |name, escape| name.replace(escape, ""));
    unescaped.chars().filter(char::is_ascii_alphanumeric).collect()
}
