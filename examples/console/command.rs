//! The commands: how each is written, and what it replies.

use crate::{Outcome, prefabs, probes, server::Server, ticking, walking};
use bevy::math::DVec3;
use bevy_strata::{prelude::*, undo::UndoHistory};
use std::str::FromStr;

const USAGES: &[(&str, &str)] = &[
    ("get X Y Z", "STATE BIOME SKY_LIGHT BLOCK_LIGHT"),
    ("light X Y Z", "SKY RED GREEN BLUE"),
    ("set X Y Z STATE", "ok"),
    ("fill X0 Y0 Z0 X1 Y1 Z1 STATE", "ok"),
    ("undo", "ok, once the last set, fill or paste is taken back"),
    ("redo", "ok, once the last undo is taken back"),
    ("tick N X Z RADIUS", "ok, once N ticks have passed within RADIUS blocks"),
    ("ray X Y Z DX DY DZ RANGE", "X Y Z FACE DISTANCE, or miss"),
    ("drop X Y Z", "X Y Z, where a unit box dropped there comes to rest"),
    ("walk X Y Z DX DZ SECONDS", "X Y Z of a character's feet after that walk"),
    ("path X0 Y0 Z0 X1 Y1 Z1", "X,Y,Z X,Y,Z … from start to goal, or none"),
    ("save", "saved, once every edit is on disk"),
    ("export DIR X0 Z0 X1 Z1", "ok, once that area is an Anvil world in DIR"),
    ("address", "HOST:PORT, where it listens"),
    ("sync", "ok, once the server has judged every edit and sent all that it had"),
    ("paste FILE X Y Z [QUARTER_TURNS]", "SIZE_X SIZE_Y SIZE_Z of the box, whose lowest corner goes at X Y Z"),
    ("copy FILE X0 Y0 Z0 X1 Y1 Z1", "ok, once that box is a Sponge .schem in FILE"),
];

/// One line of input.
pub enum Command<'a> {
    Get(BlockPos),
    Light(BlockPos),
    Set(BlockPos, &'a str),
    Fill(BlockBox, &'a str),
    Undo,
    Redo,
    Tick { ticks: u64, x: i32, z: i32, radius: u32 },
    Ray { origin: DVec3, direction: DVec3, range: f64 },
    Drop(DVec3),
    Walk { start: DVec3, direction: DVec3, seconds: f64 },
    Path { start: BlockPos, goal: BlockPos },
    Save,
    Address,
    Sync,
    Export { folder: String, footprint: BlockBox },
    Paste { file: String, corner: BlockPos, quarter_turns: i32 },
    Copy { file: String, area: BlockBox },
}

/// The list of commands, for `--help`.
pub fn help() -> String {
    let rows: Vec<_> = USAGES.iter().map(|(usage, reply)| format!("  {usage:<34}{reply}")).collect();
    format!("Commands and their replies:\n{}", rows.join("\n"))
}

impl<'a> Command<'a> {
    /// A blank line holds no command.
    pub fn parse(line: &'a [u8]) -> Outcome<Option<Self>> {
        let line = str::from_utf8(line).map_err(|_| "the line is not valid UTF-8")?;
        let words: Vec<&str> = line.trim_start_matches('\u{feff}').split_whitespace().collect();
        Ok(Some(match words[..] {
            [] => return Ok(None),
            ["get", x, y, z] => Self::Get(block_pos(x, y, z)?),
            ["light", x, y, z] => Self::Light(block_pos(x, y, z)?),
            ["set", x, y, z, state] => Self::Set(block_pos(x, y, z)?, state),
            ["fill", x0, y0, z0, x1, y1, z1, state] => {
                Self::Fill(BlockBox::new(block_pos(x0, y0, z0)?, block_pos(x1, y1, z1)?), state)
            }
            ["undo"] => Self::Undo,
            ["redo"] => Self::Redo,
            ["tick", ticks, x, z, radius] => {
                let BlockPos { x, z, .. } = block_pos(x, "0", z)?;
                Self::Tick { ticks: count(ticks)?, x, z, radius: count(radius)? }
            }
            ["ray", x, y, z, dx, dy, dz, range] => {
                Self::Ray { origin: vector(x, y, z)?, direction: vector(dx, dy, dz)?, range: number(range)? }
            }
            ["drop", x, y, z] => Self::Drop(vector(x, y, z)?),
            ["walk", x, y, z, dx, dz, seconds] => {
                Self::Walk { start: vector(x, y, z)?, direction: vector(dx, "0", dz)?, seconds: number(seconds)? }
            }
            ["path", x0, y0, z0, x1, y1, z1] => {
                Self::Path { start: block_pos(x0, y0, z0)?, goal: block_pos(x1, y1, z1)? }
            }
            ["save"] => Self::Save,
            ["address"] => Self::Address,
            ["sync"] => Self::Sync,
            ["export", ref folder @ .., x0, z0, x1, z1] if !folder.is_empty() => Self::Export {
                folder: folder.join(" "),
                footprint: BlockBox::new(block_pos(x0, "0", z0)?, block_pos(x1, "0", z1)?),
            },
            // A file's name may have spaces, so the number of turns is told by there being four numbers.
            ["paste", ref file @ .., x, y, z, turns] if !file.is_empty() && whole(x).is_ok() => {
                Self::Paste { file: file.join(" "), corner: block_pos(x, y, z)?, quarter_turns: whole(turns)? }
            }
            ["paste", ref file @ .., x, y, z] if !file.is_empty() => {
                Self::Paste { file: file.join(" "), corner: block_pos(x, y, z)?, quarter_turns: 0 }
            }
            ["copy", ref file @ .., x0, y0, z0, x1, y1, z1] if !file.is_empty() => {
                Self::Copy { file: file.join(" "), area: BlockBox::new(block_pos(x0, y0, z0)?, block_pos(x1, y1, z1)?) }
            }
            [name, ..] => return Err(misuse(name).into()),
        }))
    }

    /// Carries the command out, and returns its reply.
    pub fn run(self, server: &mut Server) -> Outcome<String> {
        match self {
            Self::Get(pos) => describe(server, pos),
            Self::Light(pos) => describe_light(server, pos),
            Self::Set(pos, state) => edit(server, pos.into(), state, |voxels, block| voxels.set(pos, block).map(drop)),
            Self::Fill(area, state) => edit(server, area, state, |voxels, block| voxels.fill(area, block).map(drop)),
            Self::Undo => server.replay(UndoHistory::undo).map(|()| "ok".to_owned()),
            Self::Redo => server.replay(UndoHistory::redo).map(|()| "ok".to_owned()),
            Self::Tick { ticks, x, z, radius } => ticking::tick(server, ticks, x, z, radius).map(|()| "ok".to_owned()),
            Self::Ray { origin, direction, range } => probes::cast_ray(server, origin, direction, range),
            Self::Drop(center) => probes::drop_box(server, center),
            Self::Address => server.address(),
            Self::Sync => server.sync().map(|()| "ok".to_owned()),
            Self::Walk { start, direction, seconds } => walking::walk(server, start, direction, seconds),
            Self::Path { start, goal } => walking::path(server, start, goal),
            Self::Save => server.save().map(|()| "saved".to_owned()),
            Self::Export { folder, footprint } => server.export(&folder, footprint).map(|()| "ok".to_owned()),
            Self::Paste { file, corner, quarter_turns } => prefabs::paste(server, &file, corner, quarter_turns),
            Self::Copy { file, area } => prefabs::copy(server, &file, area),
        }
    }
}

fn describe(server: &mut Server, pos: BlockPos) -> Outcome<String> {
    server.load(pos.into())?;
    server.voxels(|voxels| {
        let (registry, light) = (voxels.registry(), voxels.light(pos)?);
        let (info, biome) = (registry.info(voxels.block(pos)?), registry.biome_name(voxels.biome(pos)?));
        Ok(format!("{} {biome} {} {}", info.state(), light.sky(), light.block()))
    })
}

fn describe_light(server: &mut Server, pos: BlockPos) -> Outcome<String> {
    server.load(pos.into())?;
    let light = server.voxels(|voxels| voxels.light(pos))?;
    Ok(format!("{} {} {} {}", light.sky(), light.red(), light.green(), light.blue()))
}

fn edit(
    server: &mut Server,
    area: BlockBox,
    state: &str,
    write: impl FnOnce(&mut VoxelsMut, Block) -> Result<(), AccessError>,
) -> Outcome<String> {
    let block = server.voxels(|voxels| voxels.registry().get(state))?;
    server.load(area)?;
    server.step(state, |voxels| write(voxels, block))?;
    server.settle(area)?;
    Ok("ok".to_owned())
}

fn misuse(name: &str) -> String {
    let names: Vec<_> =
        USAGES.iter().map(|&(usage, _)| usage.split_once(' ').map_or(usage, |(name, _)| name)).collect();
    match names.iter().position(|&known| known == name) {
        Some(index) => format!("usage: {}", USAGES[index].0),
        None => format!("`{name:.40}` is not a command; the commands are {}", names.join(", ")),
    }
}

fn block_pos(x: &str, y: &str, z: &str) -> Result<BlockPos, String> {
    Ok(BlockPos::new(whole(x)?, whole(y)?, whole(z)?))
}

fn count<T: FromStr>(word: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("`{word:.40}` is not a whole number from 0 up"))
}

fn whole(word: &str) -> Result<i32, String> {
    word.parse().map_err(|_| format!("`{word:.40}` is not a whole number that fits 32 bits"))
}

fn vector(x: &str, y: &str, z: &str) -> Result<DVec3, String> {
    Ok(DVec3::new(number(x)?, number(y)?, number(z)?))
}

fn number(word: &str) -> Result<f64, String> {
    word.parse::<f64>()
        .ok()
        .filter(|value| value.is_finite())
        .ok_or_else(|| format!("`{word:.40}` is not a finite number"))
}
