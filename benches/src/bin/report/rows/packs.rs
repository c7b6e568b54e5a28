//! Loading a resource pack of 1,000 blocks, against only reading and decoding its files.

use crate::{
    row::{Row, ensure},
    timing::{Pace, race, seconds, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    pack::{PackContents, ResourcePacks, VoxelPackPlugin},
    prelude::*,
};
use serde_json::{Value, json};
use std::{
    fs,
    hint::black_box,
    io::Cursor,
    path::{Path, PathBuf},
};

const BLOCKS: usize = 1000;
const ROUNDS: usize = 7;
/// The game's own, and so the one at which decoding is the smallest share of a load.
const WIDTH: u32 = 16;

fn noise(rng: &mut fastrand::Rng, has_holes: bool) -> Result<Vec<u8>> {
    let palette = [(); 8].map(|()| [rng.u8(..), rng.u8(..), rng.u8(..), if has_holes && rng.bool() { 0 } else { 255 }]);
    let texels: Vec<u8> = (0..WIDTH * WIDTH).flat_map(|_| palette[rng.usize(..8)]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH, WIDTH);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&texels)?;
    writer.finish()?;
    Ok(bytes)
}

/// The blockstate and the model of a cube, a log, a plant or a piece of furniture.
fn block(number: usize) -> [Value; 2] {
    let name = format!("bench:block/b{number}");
    let child = |parent: &str, slots: Value| json!({"parent": parent, "textures": slots});
    let turned = |x: i32, y: i32| json!({"model": name, "x": x, "y": y});
    let (variants, model) = match number % 4 {
        0 => (json!({"": turned(0, 0)}), child("block/cube_all", json!({"all": name}))),
        1 => (
            json!({"axis=x": turned(90, 90), "axis=y": turned(0, 0), "axis=z": turned(90, 0)}),
            child("block/cube_column", json!({"end": name, "side": name})),
        ),
        2 => (json!({"": turned(0, 0)}), child("block/cross", json!({"cross": name}))),
        _ => {
            let face = |side: Face| (side.compass_name().to_owned(), json!({"texture": "#0", "uv": [0, 0, 8, 3]}));
            let faces = Value::Object(Face::ALL.map(face).into_iter().collect());
            let elements = [0, 3, 6, 9].map(|y| json!({"from": [2, y, 4], "to": [10, y + 3, 12], "faces": faces}));
            let sides = ["north", "east", "south", "west"].into_iter().zip([0, 90, 180, 270]);
            let variants = Value::Object(sides.map(|(side, y)| (format!("facing={side}"), turned(0, y))).collect());
            (variants, json!({"textures": {"0": name}, "elements": elements}))
        }
    };
    [json!({"variants": variants}), model]
}

fn write_pack(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut rng, mut paths) = (fastrand::Rng::with_seed(20), Vec::new());
    for number in 0..BLOCKS {
        let [blockstate, model] = block(number);
        for (folder, ending, bytes) in [
            ("blockstates", "json", serde_json::to_vec_pretty(&blockstate)?),
            ("models/block", "json", serde_json::to_vec_pretty(&model)?),
            ("textures/block", "png", noise(&mut rng, number % 4 == 2)?),
        ] {
            let folder = root.join("assets/bench").join(folder);
            let path = folder.join(format!("b{number}.{ending}"));
            fs::create_dir_all(folder)?;
            fs::write(&path, bytes)?;
            paths.push(path);
        }
    }
    Ok(paths)
}

fn decode(paths: &[PathBuf]) -> Result {
    for path in paths {
        let bytes = fs::read(path)?;
        if path.extension().is_some_and(|ending| ending == "png") {
            let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info()?;
            reader.next_frame(black_box(&mut [0; (4 * WIDTH * WIDTH) as usize]))?;
        } else {
            black_box(serde_json::from_slice::<Value>(&bytes)?);
        }
    }
    Ok(())
}

/// The seconds until the blocks can be used, and those of the longest frame meanwhile.
fn load(root: &Path) -> Result<[f64; 2]> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins.set(task_pools_for_terrain()), TransformPlugin, VoxelPlugins));
    app.add_plugins(VoxelPackPlugin::default()).finish();
    app.cleanup();
    app.update();
    app.insert_resource(ResourcePacks::new([root]));
    let mut longest = 0.0_f64;
    let time = Pace::Brisk.until(|| {
        longest = longest.max(seconds(|| app.update()));
        Ok(app.world().contains_resource::<PackContents>())
    })?;
    let loaded = app.world().resource::<PackContents>().blocks().len();
    ensure(loaded == BLOCKS, || format!("only {loaded} blocks loaded"))?;
    Ok([time, longest])
}

pub fn thousand_blocks() -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let (paths, mut frame) = (write_pack(folder.path())?, f64::INFINITY);
    let times = race::<2>(ROUNDS, |side| {
        if side == 0 {
            let [time, longest] = load(folder.path())?;
            frame = frame.min(longest);
            return Ok(time);
        }
        let (time, outcome) = timed(|| decode(&paths));
        outcome.map(|()| time)
    })?;
    let note = format!("{BLOCKS} blocks in a folder, without a renderer, against reading and decoding on one thread");
    Ok(vec![
        Row::ratio("pack_load_vs_decode", times.map(|time| time * 1e3), "ms").at_most(3.0).noting(note),
        Row::figure("pack_load_longest_frame_ms", frame * 1e3, "ms"),
    ])
}
