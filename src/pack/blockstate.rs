//! A blockstate's file: which models each state of a block shows.

use super::{
    json::{self, Object, Parsed},
    name::{full_name, is_word},
};
use core::cmp::Reverse;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const MAX_CASES: usize = 8192;
const MAX_CHOICES: usize = 1024;
/// What a state that leaves out a property is taken to mean, if its block has such a value.
const USUAL_VALUES: [&str; 11] =
    ["north", "false", "bottom", "lower", "y", "straight", "left", "none", "single", "floor", "0"];

/// A model, and how it is turned.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Placement {
    pub model: String,
    /// About x, then y, then z.
    pub quarter_turns: [u8; 3],
    pub locks_uvs: bool,
}

/// One is picked by position, in proportion to its weight.
pub(super) type Choices<T> = Vec<(u32, T)>;
/// Keys, each with the value that it must have.
pub(super) type Values = Vec<(String, String)>;

/// A `T` stands for a model.
#[derive(Debug)]
pub(super) enum Blockstate<T> {
    Variants(Vec<(Values, Choices<T>)>),
    Multipart(Vec<(When, Choices<T>)>),
}

#[derive(Debug)]
pub(super) enum When {
    All(Vec<When>),
    Any(Vec<When>),
    Is { key: String, values: Vec<String>, is_negated: bool },
}

impl Blockstate<Placement> {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let value = json::parse(bytes)?;
        let file = Object::new(&value)?;
        let variants = file.optional("variants", |variants| Object::new(variants)?.each(variant))?;
        match variants.filter(|variants| !variants.is_empty()) {
            Some(variants) if variants.len() > MAX_CASES => {
                Err(format!("`variants` has more than the limit of {MAX_CASES} entries"))
            }
            Some(variants) => Ok(Self::Variants(variants)),
            None => match file.optional("multipart", |parts| json::list(parts, MAX_CASES, part))? {
                Some(parts) => Ok(Self::Multipart(parts)),
                None => Err("it has neither `variants` nor `multipart`; add one".to_owned()),
            },
        }
    }
}

impl<T> Blockstate<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Blockstate<U> {
        let mut all = |choices: Choices<T>| -> Choices<U> {
            choices.into_iter().map(|(weight, model)| (weight, convert(model))).collect()
        };
        match self {
            Self::Variants(cases) => Blockstate::Variants(cases.into_iter().map(|(a, b)| (a, all(b))).collect()),
            Self::Multipart(cases) => Blockstate::Multipart(cases.into_iter().map(|(a, b)| (a, all(b))).collect()),
        }
    }

    pub fn models(&self) -> impl Iterator<Item = &T> {
        let cases: Vec<&Choices<T>> = match self {
            Self::Variants(variants) => variants.iter().map(|(_, choices)| choices).collect(),
            Self::Multipart(parts) => parts.iter().map(|(_, choices)| choices).collect(),
        };
        cases.into_iter().flatten().map(|(_, model)| model)
    }

    /// No state shows models whose sizes add up to more.
    pub fn heaviest(&self, size: impl Fn(&T) -> usize) -> u64 {
        let total = |choices: &Choices<T>| choices.iter().map(|(_, model)| size(model) as u64).sum::<u64>();
        match self {
            Self::Variants(variants) => variants.iter().map(|(_, choices)| total(choices)).max().unwrap_or(0),
            Self::Multipart(parts) => parts.iter().map(|(_, choices)| total(choices)).sum(),
        }
    }

    /// The parts that a state shows. None if no variant is for it.
    pub fn select<'a>(&self, property: &impl Fn(&str) -> Option<&'a str>) -> Option<Vec<&Choices<T>>> {
        match self {
            Self::Variants(variants) => {
                let fitting =
                    variants.iter().filter_map(|(values, choices)| Some((misfit(values, property)?, choices)));
                fitting.min_by_key(|(misfit, _)| *misfit).map(|(_, choices)| vec![choices])
            }
            Self::Multipart(parts) => {
                let holding = parts.iter().filter(|(when, _)| when.holds(property));
                let mut shown: Vec<&Choices<T>> = holding.map(|(_, choices)| choices).collect();
                // A bare name should not be invisible.
                if shown.is_empty() && self.properties().iter().all(|(key, _)| property(key).is_none()) {
                    shown.extend(parts.first().map(|(_, choices)| choices));
                }
                Some(shown)
            }
        }
    }

    pub fn properties(&self) -> Vec<(&str, Vec<&str>)> {
        let mut found = Found::new();
        match self {
            Self::Variants(variants) => {
                for (key, value) in variants.iter().flat_map(|(values, _)| values) {
                    found.entry(key.as_str()).or_default().insert(value.as_str());
                }
            }
            Self::Multipart(parts) => parts.iter().for_each(|(when, _)| when.list_values(&mut found)),
        }
        for values in found.values_mut().filter(|values| values.contains("true") || values.contains("false")) {
            values.extend(["false", "true"]);
        }
        found.into_iter().map(|(key, values)| (key, values.into_iter().collect())).collect()
    }
}

type Found<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// None if the state contradicts a variant. Else the lowest guesses least, and then is the most specific.
fn misfit<'a>(values: &Values, property: &impl Fn(&str) -> Option<&'a str>) -> Option<(u32, u32, Reverse<usize>)> {
    let (mut guessed, mut unusual) = (0, 0);
    for (key, wanted) in values {
        match property(key) {
            Some(value) if value == wanted => {}
            Some(_) => return None,
            None => {
                guessed += 1;
                unusual += u32::from(!USUAL_VALUES.contains(&wanted.as_str()));
            }
        }
    }
    Some((guessed, unusual, Reverse(values.len())))
}

impl When {
    fn holds<'a>(&self, property: &impl Fn(&str) -> Option<&'a str>) -> bool {
        match self {
            Self::All(terms) => terms.iter().all(|term| term.holds(property)),
            Self::Any(terms) => terms.iter().any(|term| term.holds(property)),
            Self::Is { key, values, is_negated } => {
                let is_listed = match property(key) {
                    Some(value) => values.iter().any(|listed| listed == value),
                    None => values.iter().any(|listed| USUAL_VALUES.contains(&listed.as_str())),
                };
                is_listed != *is_negated
            }
        }
    }

    fn list_values<'a>(&'a self, found: &mut Found<'a>) {
        match self {
            Self::All(terms) | Self::Any(terms) => terms.iter().for_each(|term| term.list_values(found)),
            Self::Is { key, values, .. } => {
                found.entry(key.as_str()).or_default().extend(values.iter().map(String::as_str));
            }
        }
    }
}

pub(super) fn values_in(key: &str) -> Parsed<Values> {
    // Before 1.13, `normal` stood for all states.
    let terms = key.split(',').map(str::trim).filter(|term| !matches!(*term, "" | "normal"));
    let pair = |term: &str| {
        let pair = term.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()));
        pair.filter(|(key, value)| is_word(key) && is_word(value))
    };
    terms.map(pair).collect::<Option<Values>>().ok_or_else(|| "write the key as \"facing=east,lit=true\"".to_owned())
}

fn variant(key: &str, value: &Value) -> Parsed<(Values, Choices<Placement>)> {
    Ok((values_in(key)?, choices(value)?))
}

fn part(value: &Value) -> Parsed<(When, Choices<Placement>)> {
    let fields = Object::new(value)?;
    Ok((fields.optional("when", when)?.unwrap_or(When::All(Vec::new())), fields.required("apply", choices)?))
}

fn when(value: &Value) -> Parsed<When> {
    let terms = Object::new(value)?.each(|key, value| {
        let text = match (key, value) {
            ("OR", _) => return json::list(value, MAX_CASES, when).map(When::Any),
            ("AND", _) => return json::list(value, MAX_CASES, when).map(When::All),
            (_, Value::String(text)) => text.clone(),
            (_, Value::Bool(_) | Value::Number(_)) => value.to_string(),
            _ => return Err(json::expected("a value such as \"true\" or \"low|tall\"", value)),
        };
        let values = text.strip_prefix('!').unwrap_or(&text).split('|').map(|value| value.trim().to_owned());
        Ok(When::Is { key: key.to_owned(), values: values.collect(), is_negated: text.starts_with('!') })
    });
    terms.map(When::All)
}

fn choices(value: &Value) -> Parsed<Choices<Placement>> {
    let choices = if value.is_array() { json::list(value, MAX_CHOICES, choice)? } else { vec![choice(value)?] };
    if choices.is_empty() { Err("the list is empty; give it a model".to_owned()) } else { Ok(choices) }
}

fn choice(value: &Value) -> Parsed<(u32, Placement)> {
    let fields = Object::new(value)?;
    let turns = |axis: &str| fields.optional(axis, json::quarter_turns).map(Option::unwrap_or_default);
    let placement = Placement {
        model: fields.required("model", |name| full_name(json::text(name)?))?,
        quarter_turns: [turns("x")?, turns("y")?, turns("z")?],
        locks_uvs: fields.optional("uvlock", json::flag)?.unwrap_or(false),
    };
    Ok((fields.optional("weight", |weight| json::whole(weight, 1, 1_000_000))?.unwrap_or(1), placement))
}
