//! The `explore` example: its command line, and the pictures that it takes.

use crate::{
    console::{ANY_LOOPBACK_PORT, Console},
    support::{WIDTHS, example},
};
use bevy::{
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use serde_json::Value;
use std::{collections::HashSet, env, fs, ops::Range, path::Path, process::Output};
use tempfile::tempdir;

/// Channels that differ by no more than this count as the same.
const TOLERANCE: u8 = 8;

fn explore(folder: &Path, flags: &[&str]) -> (Output, String) {
    let output = example("explore").current_dir(folder).env_remove("DISPLAY").args(flags).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(!log.contains("panicked"), "{log}");
    (output, log)
}

/// [`explore`] for a run that draws. None if there is nothing to draw with.
fn explore_with_adapter(folder: &Path, flags: &[&str]) -> Option<(Output, String)> {
    let (output, log) = explore(folder, flags);
    if log.contains("no graphics adapter") {
        assert!(env::var_os("STRATA_REQUIRE_GPU").is_none(), "STRATA_REQUIRE_GPU is set, but: {log}");
        eprintln!("skipped: there is no graphics adapter");
        return None;
    }
    Some((output, log))
}

fn write_settings(folder: &Path, width: u32) {
    let settings = format!("(chunk_size: ({width}, 128, {width}), seed: 11, view_distance: 48)");
    fs::write(folder.join("small.ron"), settings).unwrap();
}

fn read_pixels(path: &Path) -> Vec<[u8; 4]> {
    let (bytes, png) = (fs::read(path).unwrap(), ImageType::Extension("png"));
    let image =
        Image::from_buffer(&bytes, png, CompressedImageFormats::NONE, true, ImageSampler::Default, default()).unwrap();
    assert_eq!(image.size(), UVec2::new(1280, 720));
    image.data.unwrap().as_chunks::<4>().0.to_vec()
}

/// The sky below the horizon is one colour, so many colours at the bottom of a picture are terrain.
fn assert_shows_terrain(pixels: &[[u8; 4]]) {
    let colors: HashSet<_> = pixels[pixels.len() * 3 / 4..].iter().collect();
    assert!(colors.len() > 200, "the bottom of the picture has only {} colours", colors.len());
}

fn assert_reports_statistics(output: &Output, width: u64) {
    let report: Value = serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().unwrap()).unwrap();
    let count = |name: &str| report[name].as_u64().unwrap_or_else(|| panic!("{report} has no count of {name}"));
    assert!(count("chunks") > 0 && count("quads") > 0, "{report}");
    assert_eq!(count("subchunks"), count("chunks") * 128 / width);
    assert_eq!(count("blocks"), count("subchunks") * width.pow(3));
    assert!((1..count("blocks")).contains(&count("storage_bytes")), "{report}");
    assert!(count("quad_bytes") > count("quads"), "{report}");
    assert!(report["seconds"].is_f64(), "{report}");
}

#[test]
fn a_bad_flag_or_file_is_named() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("typo.ron"), "(veiw_distance: 64)").unwrap();
    fs::write(folder.path().join("notes.txt"), "Something that is not a save. ".repeat(40)).unwrap();
    for (flags, cause) in [
        (["--fly", "fast"], "--fly"),
        (["--camera", "1,2"], "three numbers"),
        (["--camera", "-1,NaN,3"], "three numbers"),
        (["--look-at", "1,2,3,4"], "three numbers"),
        (["--camera=-1,2,3", "--look-at=-1,2,3"], "must differ"),
        (["--settings", "missing.ron"], "missing.ron"),
        (["--settings", "typo.ron"], "veiw_distance"),
        (["--anvil", "nowhere"], "nowhere"),
        (["--save", "notes.txt"], "notes.txt"),
    ] {
        let (output, log) = explore(folder.path(), &[["--screenshot", "out.png"], flags].concat());
        assert!(!output.status.success() && log.contains(cause), "{flags:?}: {log}");
        assert!(!folder.path().join("out.png").exists());
    }
}

#[test]
fn a_picture_that_cannot_be_written_is_an_error() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("file"), "in the way").unwrap();
    let Some((output, log)) = explore_with_adapter(folder.path(), &["--screenshot", "file/out.png"]) else { return };
    assert!(!output.status.success() && log.contains("cannot write file/out.png"), "{log}");
}

#[test]
fn one_seed_gives_the_same_picture_at_every_width() {
    let folder = tempdir().unwrap();
    let flags = ["--settings", "small.ron", "--camera=-9,88,-7", "--look-at", "-1,70,6", "--screenshot", "out.png"];
    let mut pictures = Vec::new();
    for width in WIDTHS {
        write_settings(folder.path(), width);
        let Some((output, log)) = explore_with_adapter(folder.path(), &flags) else { return };
        assert!(output.status.success(), "{log}");
        assert_reports_statistics(&output, width.into());
        pictures.push(read_pixels(&folder.path().join("out.png")));
    }
    assert_shows_terrain(&pictures[0]);
    for (picture, width) in pictures.iter().zip(WIDTHS).skip(1) {
        let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > TOLERANCE);
        let different = picture.iter().zip(&pictures[0]).filter(differs).count();
        assert!(different * 50 < picture.len(), "{different} pixels differ at width {width}");
    }
}

#[test]
fn it_joins_a_console_and_draws_an_edit_made_there() {
    let folder = tempdir().unwrap();
    write_settings(folder.path(), 32);
    let mut server = Console::start(&["--listen", ANY_LOOPBACK_PORT]);
    server.order("fill -3 117 8 2 122 8 red_lamp");
    let address = server.ask("address");
    let view = ["--camera", "0,120,0", "--look-at", "0,120,8"];
    let flags = [&["--settings", "small.ron", "--connect", address.as_str(), "--screenshot", "out.png"][..], &view[..]]
        .concat();
    let Some((output, log)) = explore_with_adapter(folder.path(), &flags) else { return };
    assert!(output.status.success(), "{log}");

    // The wall stands against the sky, and covers the middle of the picture.
    let pixels = read_pixels(&folder.path().join("out.png"));
    let red_share = |columns: Range<usize>| {
        let is_red = |pixel: &&[u8; 4]| pixel[0].saturating_sub(pixel[1].max(pixel[2])) > 40;
        let rows = pixels.chunks(1280).skip(160).take(400);
        let red = rows.flat_map(|row| &row[columns.clone()]).filter(is_red).count();
        red as f64 / (400 * columns.len()) as f64
    };
    let (middle, beside) = (red_share(440..840), red_share(0..200));
    assert!(middle > 0.3 && beside < 0.01, "{middle} of the middle is red, and {beside} of the side");
    assert!(server.finish());
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_it_writes_a_picture_from_above_the_ground_and_says_so() {
    let folder = tempdir().unwrap();
    write_settings(folder.path(), 16);
    let Some((output, log)) = explore_with_adapter(folder.path(), &["--settings", "small.ron"]) else { return };
    assert!(output.status.success() && log.contains("no display") && log.contains("explore.png"), "{log}");
    assert_reports_statistics(&output, 16);
    assert_shows_terrain(&read_pixels(&folder.path().join("explore.png")));
}
