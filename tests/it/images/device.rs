//! The limits and failures of a GPU.

use super::{
    capture::{Report, view, view_down},
    picture::Hue,
    props::columns,
    studio::{Setup, Studio},
};
use crate::support::{logged, settings};
use bevy::{
    prelude::*,
    render::{
        error_handler::{ErrorType, RenderErrorHandler, RenderErrorPolicy},
        render_resource::PollType,
        renderer::RenderDevice,
        settings::{WgpuLimits, WgpuSettings, WgpuSettingsPriority},
    },
};
use bevy_strata::{prelude::*, render::QuadPool};
use std::{
    env,
    io::{self, Write},
    process::Command,
};

const BINDING_BYTES: usize = 128 << 20;

#[test]
fn the_pool_grows_past_one_binding() {
    const LAST_X: i32 = 4096;
    // Every face of every block shows: 12,288 quads in each subchunk.
    let source = columns(|column| {
        let block = column.context().registry().get(if column.pos().x < LAST_X / 32 { "red" } else { "green" })?;
        column.bounds().iter().filter(|pos| (pos.x + pos.y + pos.z) % 2 == 0).for_each(|pos| column.set(pos, block));
        Ok(())
    });
    let setup = Setup {
        settings: settings(16).with_sky(false),
        source,
        gpu: |limits| WgpuSettings {
            constrained_limits: Some(WgpuLimits { max_storage_buffer_binding_size: BINDING_BYTES as u64, ..limits }),
            ..default()
        },
        ..default()
    };
    let Some(mut studio) = Studio::open(setup) else { return };
    studio.lighting().minimum_brightness = 650.0;
    let loader = studio.first_loader;
    for distance in (96..).step_by(8) {
        assert!(distance <= 192, "the pool stopped growing");
        studio.insert(loader, ChunkLoader::default().with_distance(distance));
        studio.settle();
        if studio.world().resource::<QuadPool>().used_bytes() > BINDING_BYTES {
            break;
        }
    }
    studio.loader(vec3(LAST_X as f32 + 8.0, 0.0, 8.0), 16);
    studio.settle();
    let pool = studio.world().resource::<QuadPool>();
    assert!(pool.pages() > 1 && pool.capacity_bytes() >= pool.used_bytes(), "{} pages hold it all", pool.pages());

    // Looking up from just under the top keeps nearly all of it out of view.
    let camera = studio.camera(default());
    for (what, x, hue) in [("first", 8.5, Hue::Red), ("last", LAST_X as f32 + 8.5, Hue::Green)] {
        studio.insert(camera, view(vec3(x, 125.5, 8.5), vec3(x, 127.0, 8.5)));
        assert!(studio.picture(camera, &format!("{what} meshed")).is_all(hue), "the {what} area meshed is not drawn");
    }
}

#[test]
fn terrain_comes_back_after_a_lost_device() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.insert_resource(RenderErrorHandler(|error, _, _| {
        assert!(matches!(error.ty, ErrorType::DeviceLost), "render error: {error:?}");
        RenderErrorPolicy::Recover(default())
    }));
    studio.build((0, 15, 0), (31, 15, 15), "red");
    studio.place((6, 16, 8), "grille");
    studio.place((10, 16, 8), "water");
    let camera = studio.camera(view_down(vec3(8.0, 26.0, 8.0)));
    let before = studio.picture(camera, "before losing the device");
    before.assert_hue(vec3(6.25, 17.0, 8.5), Hue::Green, "the scene is not drawn");
    before.assert_hue(vec3(8.5, 16.0, 6.5), Hue::Red, "the floor is not drawn");

    let lost = studio.world().resource::<RenderDevice>().clone();
    let drawn = Report::of(&studio).frames;
    lost.wgpu_device().destroy();
    lost.poll(PollType::wait_indefinitely()).unwrap();
    studio.until("frames are drawn again", |game| Report::of(game).frames > drawn + 1);
    studio.picture_showing(camera, "the same picture on a new device", |after| after.differences(&before, 0) == 0);
    studio.place((8, 16, 8), "blue");
    studio.picture(camera, "an edit on a new device").assert_hue(vec3(8.5, 17.0, 8.5), Hue::Blue, "a later edit");
}

#[test]
fn an_unfit_gpu_gets_one_message() {
    // Bevy remembers for the whole process whether there are storage buffers, so this needs its own.
    const ALONE: &str = "STRATA_TEST_IS_ALONE";
    if env::var_os(ALONE).is_none() {
        let arguments = ["--exact", "images::device::an_unfit_gpu_gets_one_message"];
        let run = Command::new(env::current_exe().unwrap()).args(arguments).env(ALONE, "1").output().unwrap();
        let [output, errors] = [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(run.status.success() && output.contains("1 passed"), "{output}\n{errors}");
        // Passes on the note that it was skipped.
        _ = io::stderr().write_all(&run.stderr);
        return;
    }
    let gpu = |_: WgpuLimits| WgpuSettings {
        priority: WgpuSettingsPriority::WebGL2,
        limits: WgpuLimits::downlevel_webgl2_defaults(),
        ..default()
    };
    let Some(mut studio) = Studio::open(Setup { gpu, ..default() }) else { return };
    studio.build((0, 15, 0), (15, 15, 15), "red");
    let camera = studio.camera(view_down(vec3(8.0, 26.0, 8.0)));
    let frames = studio.film(camera, 10, |_, _| {});
    assert!(frames.iter().all(|frame| frame.count(Hue::Red) == 0), "terrain is drawn without storage buffers");
    let messages = logged(" bevy_strata");
    assert!(matches!(&messages[..], [only] if only.contains("storage buffers")), "expected one message: {messages:#?}");
    assert_eq!(studio.state_at((8, 15, 8)), "red", "the world should run on without being drawn");
}
