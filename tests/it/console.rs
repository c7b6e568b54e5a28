//! The `console` example, driven through its standard input.

use crate::support::{WIDTHS, example, samples};
use std::{
    fs,
    io::{BufRead, BufReader, Seek, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Output, Stdio},
};
use tempfile::tempdir;

pub const ANY_LOOPBACK_PORT: &str = "127.0.0.1:0";

/// A `console` that runs beside the test, and answers one command at a time.
pub struct Console {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Console {
    pub fn start(flags: &[&str]) -> Self {
        let mut child = example("console").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        Self { child, replies }
    }

    pub fn ask(&mut self, command: &str) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{command}").unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        reply.trim_end().to_owned()
    }

    #[track_caller]
    pub fn order(&mut self, command: &str) {
        assert_eq!(self.ask(command), "ok", "{command}");
    }

    /// Ends its input, and returns whether it exits with success.
    pub fn finish(&mut self) -> bool {
        drop(self.child.stdin.take());
        self.child.wait().unwrap().success()
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Feeds the input from a file, so that neither side can block on a full pipe.
fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    file.rewind().unwrap();
    let output = command.stdin(file).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(!log.contains("panicked"), "{log}");
    output
}

fn lines(output: &Output) -> Vec<String> {
    String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect()
}

pub fn replies(flags: &[(&str, &Path)], commands: &[&str]) -> Vec<String> {
    let mut console = example("console");
    for (flag, path) in flags {
        console.arg(flag).arg(path);
    }
    let output = feed(&mut console, commands.join("\n").as_bytes());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(lines(&output).len(), commands.len(), "{:?}", lines(&output));
    lines(&output)
}

/// Runs each command and compares its reply with a pattern, in which `*` stands for one word.
fn expect(flags: &[(&str, &Path)], script: &[(&str, &str)]) {
    let commands: Vec<_> = script.iter().map(|step| step.0).collect();
    for ((command, pattern), reply) in script.iter().zip(replies(flags, &commands)) {
        let words_match =
            pattern.split(' ').zip(reply.split(' ')).all(|(wanted, word)| wanted == "*" || wanted == word);
        let same_length = pattern.split(' ').count() == reply.split(' ').count();
        assert!(words_match && same_length, "`{command}` replied `{reply}`, not `{pattern}`");
    }
}

fn assert_near(reply: &str, wanted: [f32; 3]) {
    let found: Vec<f32> = reply.split(' ').filter_map(|word| word.parse().ok()).collect();
    let is_near = found.len() == 3 && found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 0.05);
    assert!(is_near, "`{reply}` is not near {wanted:?}");
}

#[test]
fn edits_read_back_with_their_light() {
    expect(
        &[],
        &[
            ("get 0 120 0", "air * 15 0"),
            ("set -1 120 0 torch", "ok"),
            ("get 2 120 0", "air * 15 11"),
            ("set 5 120 5 log[axis=x]", "ok"),
            ("get 5 120 5", "log[axis=x] * * *"),
            ("set 6 120 5 minecraft:oak_log[axis=z]", "ok"),
            ("get 6 120 5", "minecraft:oak_log[axis=z] * * *"),
            ("fill 18 122 18 14 118 14 stone", "ok"),
            ("fill 15 119 15 17 121 17 air", "ok"),
            ("get 18 122 18", "stone * * *"),
            ("get 19 122 18", "air * 15 0"),
            ("get 16 120 16", "air * 0 0"),
        ],
    );
}

#[test]
fn each_set_or_fill_is_one_step_to_undo_and_redo() {
    expect(
        &[],
        &[
            ("undo", "error: there is nothing to undo"),
            ("fill -1 120 -1 1 120 1 stone", "ok"),
            ("set 0 121 0 torch", "ok"),
            ("set 0 121 0 torch", "ok"),
            ("undo", "ok"),
            ("get 1 121 0", "air * 15 13"),
            ("undo", "ok"),
            ("get 1 121 0", "air * 15 0"),
            ("undo", "ok"),
            ("get -1 120 1", "air * 15 0"),
            ("redo", "ok"),
            ("get -1 120 1", "stone * * *"),
            ("set 5 120 5 sand", "ok"),
            ("redo", "error: there is nothing to redo"),
        ],
    );
}

#[test]
fn light_reads_back_in_colour() {
    expect(
        &[],
        &[
            ("light 0 120 0", "15 0 0 0"),
            ("set -2 120 0 red_lamp", "ok"),
            ("set 5 120 0 blue_lamp", "ok"),
            ("light 0 120 0", "15 13 0 10"),
            ("get 0 120 0", "air * 15 13"),
            ("set 0 120 0 blue_stained_glass", "ok"),
            ("light 0 120 0", "15 0 0 10"),
            ("set 5 120 0 green_lamp", "ok"),
            ("light 4 120 0", "15 7 14 0"),
        ],
    );
}

#[test]
fn time_passes_only_by_ticks_and_goes_on_after_a_restart() {
    let folder = tempdir().unwrap();
    let [save, blocks, later] = ["world.strata", "a.blocks.ron", "b.blocks.ron"].map(|name| folder.path().join(name));
    fs::write(&blocks, r#"(blocks: [(name: "ash")])"#).unwrap();
    fs::write(&later, r#"(blocks: [(name: "ash", falls: true)])"#).unwrap();
    let flags = [("--save", &*save), ("--blocks", &blocks), ("--blocks", &later)];
    expect(
        &flags,
        &[
            ("fill -12 115 -12 12 115 12 stone", "ok"),
            ("set 0 116 0 water", "ok"),
            ("set 10 125 10 ash", "ok"),
            ("tick 100 500 500 8", "ok"),
            ("get 1 116 0", "air * * *"),
            ("tick 7 0 0 16", "ok"),
            ("get 1 116 0", "flowing_water[level=1] * * *"),
            ("get 10 122 10", "ash * * *"),
        ],
    );
    expect(
        &flags,
        &[
            ("tick 2 0 0 16", "ok"),
            ("get 2 116 0", "air * * *"),
            ("tick 1 0 0 16", "ok"),
            ("get 2 116 0", "flowing_water[level=2] * * *"),
            ("tick 30 0 0 16", "ok"),
            ("get 10 116 10", "ash * * *"),
        ],
    );
    let refused =
        replies(&[], &["tick -1 0 0 8", "tick 1 0 0 4000000000", "tick 1 2000000000 0 8", "tick 1000001 0 0 8"]);
    assert!(refused.iter().all(|reply| reply.starts_with("error: ")), "{refused:?}");
}

#[test]
fn a_copied_box_is_pasted_turned_and_undone() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("my hut.schem").display().to_string();
    expect(
        &[],
        &[
            ("set 0 120 0 wall_torch[facing=north]", "ok"),
            ("set 2 120 0 minecraft:oak_log[axis=x]", "ok"),
            (&format!("copy {file} 2 121 0 0 120 0"), "ok"),
            (&format!("paste {file} -400 120 7"), "3 2 1"),
            ("get -400 120 7", "wall_torch[facing=north] * * 14"),
            ("set 15 121 16 stone", "ok"),
            (&format!("paste {file} 15 120 15 -3"), "1 2 3"),
            ("get 15 120 15", "wall_torch[facing=east] * 15 14"),
            ("get 15 120 17", "minecraft:oak_log[axis=z] * * *"),
            ("get 15 121 16", "air * * *"),
            ("undo", "ok"),
            ("get 15 121 16", "stone * * *"),
            ("get 15 120 15", "air * 15 0"),
        ],
    );
    let refused = replies(&[], &[&format!("paste {file} 0 127 0"), "paste missing.vox 0 0 0", "paste 0 0 0"]);
    for (reply, cause) in refused.iter().zip(["out of bounds", "missing.vox", "usage: paste"]) {
        assert!(reply.starts_with("error: ") && reply.contains(cause), "{reply}");
    }
}

#[test]
fn rays_load_what_they_pass_through() {
    expect(
        &[],
        &[
            ("ray 0.5 126.5 0.5 1 0 0 200", "miss"),
            ("set 160 126 0 stone", "ok"),
            ("ray 0.5 126.5 0.5 5 0 0 200", "160 126 0 -x 159.500"),
            ("ray 0 126.5 0.5 1 0 0 200", "160 126 0 -x 160.000"),
            ("ray 0.5 126.5 0.5 1 0 0 159", "miss"),
            ("ray 160.5 1000 0.5 0 -1 0 4096", "160 126 0 +y 873.000"),
            ("ray 160.5 126.5 0.5 0 1 0 0", "160 126 0 inside 0.000"),
            ("ray 0.5 126.5 0.5 0 1e-300 0 4096", "miss"),
            ("ray 1e300 60 0 1 0 0 10", "miss"),
        ],
    );
}

#[test]
fn a_bad_command_gets_its_cause_and_the_next_one_works() {
    let cases = [
        ("jump", "`jump` is not a command"),
        ("get 1 2", "usage: get X Y Z"),
        ("save now", "usage: save"),
        ("export 0 0 1 1", "usage: export DIR"),
        ("get 1.5 2 3", "`1.5` is not a whole number"),
        ("get 99999999999 2 3", "32 bits"),
        ("get 0 128 0", "out of bounds"),
        ("set 2147483647 5 0 stone", "out of bounds"),
        ("set 0 120 0 cheese", "no block named `cheese`"),
        ("set 0 120 0 log[axis=w]", "axis"),
        ("fill 0 120 0 1 128 1 stone", "out of bounds"),
        ("fill -999999999 0 0 999999999 1 1 stone", "the limit is 4096"),
        ("fill 0 0 0 4000 1 4000 stone", "4500 columns"),
        ("ray NaN 0 0 1 0 0 5", "`NaN` is not a finite number"),
        ("ray 0 0 0 0 0 0 5", "direction is zero"),
        ("ray 0 0 0 1 0 0 -1", "from 0 to 4096"),
        ("ray 0 0 0 1 0 0 1e18", "from 0 to 4096"),
        ("drop 0 1e9 0", "y from 0 to"),
        ("drop inf 100 0", "not a finite number"),
        ("save", "--save"),
    ];
    let commands: Vec<_> = cases.iter().map(|case| case.0).chain(["get 0 120 0"]).collect();
    let replies = replies(&[], &commands);
    for ((command, cause), reply) in cases.iter().zip(&replies) {
        assert!(reply.starts_with("error: ") && reply.contains(cause), "`{command}` replied `{reply}`");
    }
    assert!(replies[cases.len()].starts_with("air "), "a refused edit changed the world");
}

#[test]
fn untidy_input_is_understood_or_refused() {
    let input = b"\xef\xbb\xbfset 0 120 0 stone\r\n\r\n\n  \t\nget \xff 1 2\n\tget  0\t120 0 ";
    let replies = lines(&feed(&mut example("console"), input));
    assert_eq!(replies.len(), 3, "{replies:?}");
    assert_eq!(replies[..2], ["ok", "error: the line is not valid UTF-8"]);
    assert!(replies[2].starts_with("stone "), "{replies:?}");
}

#[test]
fn a_bad_flag_or_file_is_named() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("narrow.ron"), "(chunk_size: (8, 128, 8))").unwrap();
    fs::write(folder.path().join("notes.txt"), "Something that is not a save. ".repeat(40)).unwrap();
    for (flags, cause) in [
        (["--speed", "9"], "--speed"),
        (["--settings", "missing.ron"], "missing.ron"),
        (["--settings", "narrow.ron"], "chunk_size"),
        (["--anvil", "nowhere"], "nowhere"),
        (["--save", "notes.txt"], "notes.txt"),
    ] {
        let output = feed(example("console").current_dir(folder.path()).args(flags), b"get 0 0 0\n");
        assert!(!output.status.success() && output.stdout.is_empty(), "{flags:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{flags:?}: {output:?}");
    }
}

#[test]
fn replies_are_the_same_at_every_width() {
    let (folder, mut random) = (tempdir().unwrap(), fastrand::Rng::with_seed(5));
    let mut commands = vec!["fill -6 50 -6 5 90 5 air".to_owned(), "set -1 52 -1 lamp".to_owned()];
    for _ in 0..40 {
        let (x, y, z) = (random.i32(-20..20), random.i32(45..80), random.i32(-20..20));
        commands.push(format!("get {x} {y} {z}"));
        commands.push(format!("ray {x}.5 110 {z}.25 {} -4 1 100", random.i32(-2..=2)));
    }
    let commands: Vec<_> = commands.iter().map(String::as_str).collect();
    let [narrow, middle, wide] = WIDTHS.map(|width| {
        let settings = folder.path().join(format!("{width}.ron"));
        fs::write(&settings, format!("(chunk_size: ({width}, 128, {width}), seed: 11)")).unwrap();
        replies(&[("--settings", &settings)], &commands)
    });
    assert!(narrow.iter().all(|reply| !reply.starts_with("error") && reply != "miss"), "{narrow:?}");
    assert_eq!(narrow, middle);
    assert_eq!(narrow, wide);
}

#[test]
fn edits_outlast_the_area_being_let_go() {
    let visits: Vec<_> = (1..=70).map(|step| format!("get {} 127 0", step * 16)).collect();
    let mut script = vec![("set 0 120 0 lamp", "ok")];
    script.extend(visits.iter().map(|visit| (visit.as_str(), "air * 15 0")));
    script.push(("get 1 120 0", "air * 15 14"));
    expect(&[], &script);
}

#[test]
fn a_dropped_box_rests_on_what_is_there_at_the_time() {
    let replies = replies(
        &[],
        &[
            "fill -3 110 -3 3 110 3 stone",
            "drop 0.5 140 0.5",
            "fill -3 114 -3 3 114 3 planks",
            "drop 0 120 0",
            "fill -3 0 -3 3 127 3 air",
            "drop 0.5 20 0.5",
        ],
    );
    assert_near(&replies[1], [0.5, 111.5, 0.5]);
    assert_near(&replies[3], [0.0, 115.5, 0.0]);
    assert_eq!(replies[5], "error: the box fell out of the world");
}

#[test]
fn edits_are_saved_on_request_and_at_the_end_of_input() {
    let folder = tempdir().unwrap();
    let save = folder.path().join("world.strata");
    let flags = [("--save", save.as_path())];
    expect(&flags, &[("set 0 120 0 lamp", "ok"), ("save", "saved"), ("set -40 120 0 glass", "ok")]);
    expect(&flags, &[("get 1 120 0", "air * 15 14"), ("get -40 120 0", "glass * * *")]);
}

#[test]
fn a_save_that_was_confirmed_survives_a_kill() {
    let folder = tempdir().unwrap();
    let save = folder.path().join("world.strata");
    let mut console =
        example("console").arg("--save").arg(&save).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    console.stdin.as_mut().unwrap().write_all(b"set 0 120 0 planks\nsave\n").unwrap();
    let heard: Vec<_> = BufReader::new(console.stdout.as_mut().unwrap()).lines().take(2).map(Result::unwrap).collect();
    console.kill().unwrap();
    console.wait().unwrap();
    assert_eq!(heard, ["ok", "saved"]);
    expect(&[("--save", &save)], &[("get 0 120 0", "planks * * *")]);
}

/// Sends `signal` to the console that it starts, once that has answered `command` and waits for more.
/// Returns the exit code and all of the output.
#[cfg(unix)]
fn interrupt(console: &mut Command, command: &str, signal: &str) -> (Option<i32>, String) {
    use std::{
        io::Read,
        thread,
        time::{Duration, Instant},
    };
    const HANG_GUARD: Duration = Duration::from_secs(120);

    let mut console = console.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // The input stays open to the end, because closing it would end the console too.
    let mut input = console.stdin.take().unwrap();
    let mut output = BufReader::new(console.stdout.take().unwrap());
    let mut heard = String::new();
    writeln!(input, "{command}").unwrap();
    output.read_line(&mut heard).unwrap();

    // Nothing has waited for the console yet, so its id cannot have passed to another process.
    let id = console.id().to_string();
    let sent = Command::new("sh").args(["-c", r#"kill -s "$1" "$2""#, "sh", signal, id.as_str()]).status().unwrap();
    let started = Instant::now();
    while sent.success() && started.elapsed() < HANG_GUARD && console.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(10));
    }
    // This does nothing to one that has ended, and leaves one that hangs without an exit code.
    console.kill().unwrap();
    let code = console.wait().unwrap().code();
    output.read_to_string(&mut heard).unwrap();
    (code, heard)
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_waiting_console_with_its_edits_saved() {
    for signal in ["INT", "TERM", "HUP"] {
        // A script starts its background jobs with Ctrl+C ignored.
        for script in [r#"exec "$@""#, r#"trap '' INT; exec "$@""#] {
            let folder = tempdir().unwrap();
            let save = folder.path().join("world.strata");
            let mut console = Command::new("sh");
            console.args(["-c", script, "sh"]).arg(example("console").get_program()).arg("--save").arg(&save);
            let (code, heard) = interrupt(&mut console, "set 0 120 0 planks", signal);
            assert_eq!((code, heard.as_str()), (Some(130), "ok\n"), "SIG{signal} after `{script}`");
            assert_eq!(folder.path().read_dir().unwrap().count(), 1, "SIG{signal} left something beside the save");
            expect(&[("--save", &save)], &[("get 0 120 0", "planks * * *")]);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_console_that_has_no_save_and_has_loaded_nothing() {
    for signal in ["INT", "TERM", "HUP"] {
        let (code, heard) = interrupt(&mut example("console"), "jump", signal);
        assert_eq!((code, heard.lines().count()), (Some(130), 1), "SIG{signal}: {heard}");
    }
}

#[test]
fn a_closed_output_ends_the_console_with_its_edits_saved() {
    let folder = tempdir().unwrap();
    let save = folder.path().join("world.strata");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = feed(example("console").arg("--save").arg(&save).stdout(writer), b"set 0 120 0 planks\n");
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard output"), "{output:?}");
    expect(&[("--save", &save)], &[("get 0 120 0", "planks * * *")]);
}

#[cfg(unix)]
#[test]
fn a_failed_save_is_an_error_and_keeps_the_edits_in_memory() {
    let folder = tempdir().unwrap();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 40; exec "$@""#, "sh"]).arg(example("console").get_program());
    limited.arg("--save").arg(folder.path().join("world.strata"));
    let output = feed(&mut limited, b"fill 0 120 0 159 120 159 planks\nsave\nget 9 120 9\n");
    let replies = lines(&output);
    assert!(replies[1].starts_with("error: saving failed") && replies[2].starts_with("planks "), "{replies:?}");
    assert!(!output.status.success());
}

#[test]
fn an_export_opens_as_an_anvil_world() {
    let folder = tempdir().unwrap();
    let (world, obstacle) = (folder.path().join("my world"), folder.path().join("file"));
    fs::write(&obstacle, "in the way").unwrap();
    let [export, blocked] = [&world, &obstacle].map(|path| format!("export {} 15 15 -16 -16", path.display()));
    let written = replies(&[], &["set -3 120 4 minecraft:oak_log[axis=x]", "set 3 120 4 stone", &export, &blocked]);
    assert_eq!(written[2], "ok");
    assert!(written[3].starts_with("error: "), "{written:?}");
    expect(
        &[("--anvil", &world)],
        &[("get -3 120 4", "minecraft:oak_log[axis=x] * * *"), ("get 3 120 4", "minecraft:stone * * *")],
    );
}

#[test]
fn a_real_world_keeps_its_names_and_its_floor() {
    let Some(samples) = samples() else { return };
    let world = samples.join("1.21-jungle");
    let corner = bevy_strata::anvil::AnvilSource::open(&world).unwrap().landmark().unwrap().corner(-64);
    expect(&[("--anvil", &world)], &[(&format!("get {} -64 {}", corner.x, corner.z), "minecraft:bedrock * 0 0")]);
}
