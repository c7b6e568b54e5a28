//! Every row of the report, in the order that it is printed.

mod characters;
mod colored_light;
mod crowd;
mod decoding;
#[cfg(feature = "renderer")]
pub mod drawing;
mod edits;
mod files;
mod flight;
mod generation;
mod highlands;
mod horizon;
mod light;
mod meshing;
mod network;
mod packs;
mod paths;
mod prefabs;
#[cfg(feature = "voxel_world")]
pub mod rivalry;
mod stalls;
mod stored;
pub mod streaming;
mod ticks;

use crate::row::Row;
use bevy::prelude::Result;

/// The keys of some rows, and what measures them together.
type Section = (&'static [&'static str], fn() -> Result<Vec<Row>>);

pub const SECTIONS: &[Section] = &[
    (&["mesh_full_vs_bgm_ao", "mesh_passages_us"], meshing::full),
    (&["mesh_geometry_vs_fast_mesh"], meshing::geometry),
    (&["mesh_models_vs_cubes"], meshing::models),
    (&["light_area_vs_flood"], light::new_land),
    (&["light_place_writes", "light_place_us", "light_remove_us"], light::lamp),
    (&["colored_light_cave_vs_white", "colored_light_bytes_per_quad"], colored_light::cave_of_lamps),
    (&["fill_million_vs_afresh", "fill_million_ms"], edits::million_fill),
    (&["generate_vs_own_noise"], generation::built_in),
    (&["generate_highlands_vs_noise"], highlands::against_noise),
    (&["prefab_column_vs_cells"], prefabs::columns),
    (&["collider_vs_mesh"], stored::colliders),
    (&["character_step_vs_rapier"], characters::one_step),
    (&["path_vs_pathfinding_astar", "path_length_vs_shortest"], paths::over_land),
    (&["mobs_1000_p99_vs_budget"], characters::crowd),
    (&["storage_bytes_per_block"], stored::bytes_per_block),
    (&["save_decode_vs_lz4"], decoding::save),
    (&["anvil_read_vs_inflate"], decoding::anvil),
    (&["pack_load_vs_decode", "pack_load_longest_frame_ms"], packs::thousand_blocks),
    #[cfg(feature = "voxel_world")]
    (&["stream_time_vs_bevy_voxel_world", "stream_defaults_vs_bevy_voxel_world"], rivalry::time),
    #[cfg(feature = "voxel_world")]
    (&["stream_memory_vs_bevy_voxel_world"], rivalry::memory),
    (&["flight_1024_p99_vs_budget"], flight::long_view),
    (&["main_thread_share"], streaming::main_thread_share),
    (&["step_among_100_loaders_vs_alone"], crowd::one_step),
    (&["load_10x_area_per_chunk"], streaming::larger_area),
    (&["mesh_16_us", "mesh_32_us", "mesh_64_us"], meshing::every_width),
    (&["checkerboard_full_vs_bgm_ao", "checkerboard_geometry_vs_fast_mesh"], meshing::checkerboard),
    (&["edit_block_to_mesh_ms", "edit_torch_to_mesh_ms"], edits::latency),
    (&["save_columns_per_second"], files::save),
    (&["anvil_write_chunks_per_second"], files::export),
    (&["load_two_threads_vs_one"], streaming::two_threads),
    (
        &["horizon_1024_seconds", "horizon_1024_time_vs_view", "horizon_1024_quads", "horizon_1024_megabytes"],
        horizon::reaching::<1024>,
    ),
    (
        &["horizon_4096_seconds", "horizon_4096_time_vs_view", "horizon_4096_quads", "horizon_4096_megabytes"],
        horizon::reaching::<4096>,
    ),
    (
        &["horizon_16384_seconds", "horizon_16384_time_vs_view", "horizon_16384_quads", "horizon_16384_megabytes"],
        horizon::reaching::<16384>,
    ),
    (&["horizon_cached_vs_measured"], horizon::cached),
    (&["tick_settled_view_128", "tick_settled_view_1024"], ticks::settled),
    (&["tick_random_without_takers"], ticks::random_without_takers),
    (&["flood_vs_flat_array", "flood_p99_vs_budget"], ticks::flood),
    (&["net_column_bytes", "net_edit_bytes", "net_encodings_per_column"], network::sizes),
    (&["net_first_view_idle_share"], network::first_view),
    (&["net_100_clients_p99_vs_budget", "net_100_clients_memory_vs_loaders"], network::crowd),
    (&["stalls_one_of_100_loaders", "stalls_all_100_loaders"], stalls::travel::crowd),
    (&["stalls_save_block_entities"], stalls::saving::unchanged_block_entities),
    (&["stalls_fill_1200k"], stalls::changes::small_fill),
    (&["stalls_fill_12000k"], stalls::changes::large_fill),
    (&["stalls_columns_resent"], stalls::changes::resent_columns),
    (&["stalls_edits_width_64"], stalls::changes::scattered_edits::<64>),
    (&["stalls_edits_width_16"], stalls::changes::scattered_edits::<16>),
    (&["stalls_new_seed"], stalls::changes::new_seed),
    (&["stalls_horizon_flight"], stalls::travel::horizon_flight),
    (&["stalls_generator_calls_10_loaders"], stalls::waste::calls_with_many_loaders),
    (&["stalls_generator_calls_view_2048"], stalls::waste::calls_with_longest_view),
    (&["stalls_memory_kept"], stalls::waste::memory_kept),
    #[cfg(feature = "renderer")]
    (
        &[
            "frame_turning_1024_vs_128",
            "frame_draws",
            "frame_quads_submitted",
            "frame_cpu_ms",
            "frame_draws_dropped_blocks",
        ],
        drawing::whole_frame,
    ),
];
