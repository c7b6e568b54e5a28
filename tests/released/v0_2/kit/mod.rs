//! The game kit: the plugins that a game adds beside `VoxelPlugins`.

mod motion;
mod navigation;
mod pack;
mod prefab;
mod prefab_files;
mod replication;
mod simulation;
mod sky;
mod structure;
mod support;
mod undo;

pub const PARTS: &[(&str, fn())] = &[
    ("motion by hand", motion::by_hand),
    ("motion on a carrier", motion::on_a_carrier),
    ("motion against bodies", motion::against_bodies),
    ("navigation by hand", navigation::by_hand),
    ("navigation with a follower", navigation::with_a_follower),
    ("pack contents", pack::contents),
    ("pack plugin", pack::plugin),
    ("prefab orientations", prefab::orientations),
    ("prefab cells", prefab::cells),
    ("prefab pasting", prefab::pasting),
    ("prefab generating", prefab::generating),
    ("prefab schematics", prefab_files::schematics),
    ("prefab block data", prefab_files::block_data),
    ("prefab voxels", prefab_files::voxels),
    ("replication of edits", replication::edits),
    ("replication of entities and worlds", replication::entities_and_worlds),
    ("replication from a cache", replication::from_a_cache),
    ("replication faults", replication::faults),
    ("replication over replicon", replication::over_replicon),
    ("simulation clock", simulation::clock),
    ("simulation handlers", simulation::handlers),
    ("simulation behaviours", simulation::behaviors),
    ("sky clock", sky::clock),
    ("sky look", sky::look),
    ("sky plugins one by one", sky::plugins_one_by_one),
    ("structure plans", structure::plans),
    ("structure errors", structure::errors),
    ("undo steps", undo::steps),
    ("undo limits", undo::limits),
];
