//! A frozen user of what bevy_strata 0.2 adds to the public API. Headless, deterministic, prints "ok" last.
//!
//! It asserts only what the manual promises. It never asserts the shape of the built-in terrain, block ids, quad
//! counts, error texts or frame counts, so a later release may change those. It waits for conditions, not for time.
#![allow(dead_code, clippy::all)]

mod access;
mod anvil;
mod block_entities;
mod blocks;
mod coords;
mod generation;
mod horizon;
mod journal;
mod kit;
mod light;
mod models;
mod origin;
mod physics;
mod render;
mod saves;
mod schedule;
mod settings;
mod stores;
mod support;

const PARTS: &[(&str, fn())] = &[
    ("settings", settings::fields),
    ("highlands", settings::highlands),
    ("positions", coords::positions),
    ("placement", coords::placement),
    ("sets of cells", coords::cell_sets),
    ("tags and data", blocks::tags_and_data),
    ("states", blocks::states),
    ("behaviour in files", blocks::behavior),
    ("pending blocks", blocks::pending),
    ("models in files", models::from_files),
    ("quads", models::quads),
    ("models from code", models::from_code),
    ("model sources", models::from_a_source),
    ("reads", access::reads),
    ("edits", access::edits),
    ("coloured light", light::colors),
    ("copies of block entities", block_entities::copies),
    ("events of block entities", block_entities::events),
    ("components as text", block_entities::as_text),
    ("journal of edits", journal::edits),
    ("journal of lives", journal::lives),
    ("journal's limits", journal::limits),
    ("generator", generation::generator),
    ("profiles", horizon::profiles),
    ("surveys", horizon::surveys),
    ("budget", schedule::budget),
    ("one thread", schedule::one_thread),
    ("keyed values", stores::keyed_values),
    ("async store", stores::async_store),
    ("trigger and verify", stores::trigger_and_verify),
    ("saved entities", stores::entities),
    ("backups and menus", saves::backups_and_menus),
    ("anvil", anvil::export),
    ("floating origin", origin::shifts),
    ("buoyancy", physics::buoyancy),
    ("hits on terrain", physics::hits),
    ("textures from code", render::textures),
];

fn main() {
    let only = std::env::args().nth(1);
    for &(name, part) in PARTS.iter().chain(kit::PARTS) {
        if only.as_ref().is_none_or(|only| name.contains(only.as_str())) {
            println!("{name}");
            part();
        }
    }
    println!("ok");
}
