//! The console's `walk` and `path`.

use crate::console::replies;

/// Runs each command, and checks that its reply starts as given.
fn expect(script: &[(&str, &str)]) {
    let commands: Vec<_> = script.iter().map(|step| step.0).collect();
    for ((command, start), reply) in script.iter().zip(replies(&[], &commands)) {
        assert!(reply.starts_with(start), "`{command}` replied `{reply}`, not `{start}`");
    }
}

#[test]
fn walk_replies_with_the_feet() {
    expect(&[
        ("fill 0 119 0 20 119 2 stone", "ok"),
        ("walk 1.5 120 1.5 7 0 2", "10.100 120.000 1.500"),
        ("walk 1.5 123 1.5 0 0 1", "1.500 120.000 1.500"),
        ("fill 5 120 0 8 120 2 slab", "ok"),
        ("fill 9 120 0 9 122 2 stone", "ok"),
        ("walk 1.5 120 1.5 1 0 5", "8.700 120.500 1.500"),
        ("fill 100000000 119 0 100000009 119 0 stone", "ok"),
        ("fill 100000000 120 0 100000009 122 0 air", "ok"),
        ("walk 100000000.5 120 0.5 1 0 1", "100000004.800 120.000 0.500"),
        ("fill 12 110 0 18 118 6 stone", "ok"),
        ("walk 15.5 112 3.5 1 0 1", "error: the character is inside the ground"),
        ("walk NaN 120 0 1 0 1", "error: `NaN` is not a finite number"),
        ("walk 0 120 0 1 0 1e9", "error: SECONDS must be from 0 to 600"),
        ("walk 1e300 120 0 1 0 1", "error: "),
    ]);
}

#[test]
fn path_replies_with_the_cells_or_none() {
    expect(&[
        ("fill 0 119 0 4 119 0 stone", "ok"),
        ("set 2 120 0 stone", "ok"),
        ("path 0 120 0 4 120 0", "0,120,0 1,120,0 2,121,0 3,120,0 4,120,0"),
        ("path 0 120 0 0 120 0", "0,120,0"),
        ("path 0 120 0 2 120 0", "none"),
        ("path 0 125 0 4 120 0", "none"),
        ("set 2 121 0 stone", "ok"),
        ("path 0 120 0 4 120 0", "none"),
        ("path 2 120 0 4 120 0", "error: the start (2, 120, 0) is inside the ground"),
        ("path 0 120 0 9000 120 0", "error: the goal must be within 512 blocks"),
    ]);
}
