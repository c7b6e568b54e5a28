//! The clock, and what the sky does to cameras and lights, without a renderer.

use crate::support::{Game, flat, install_log, logged, settings};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::sky::{TimeOfDay, TimeOfDayPlugin};
use std::time::Duration;

#[cfg(feature = "render")]
mod cameras;

const SECOND: Duration = Duration::from_secs(1);

/// A clock whose hours last a second.
fn fast(hour: f32) -> TimeOfDay {
    TimeOfDay::at(hour).with_day_length(24 * SECOND)
}

#[test]
fn an_hour_that_is_set_reads_back_and_wraps() {
    for quarter in -200_i16..200 {
        let hour = f32::from(quarter) / 4.0;
        let mut time = TimeOfDay::default();
        time.set_day(3);
        time.set_hour(hour);
        let wrapped = hour.rem_euclid(24.0);
        assert_eq!((time.day(), time.hour()), (3, wrapped));
        assert_eq!(time.is_night(), !(6.0..18.0).contains(&wrapped), "{time}");
    }
    let almost_midnight = TimeOfDay::at(-1e-30);
    assert_eq!((almost_midnight.day(), almost_midnight.to_string().as_str()), (0, "23:59"));
    assert!(almost_midnight.hour() < 24.0);
}

#[test]
fn an_hour_that_is_not_finite_is_named_and_ignored() {
    install_log();
    for hour in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut time = TimeOfDay::at(9.0);
        time.skip_to(hour);
        assert_eq!(time, TimeOfDay::at(9.0));
        assert_eq!(logged(&format!("the hour must be a finite number, not {hour}")).len(), 1);
    }
}

#[test]
fn skipping_never_goes_back() {
    for (from, to) in (0..24_u8).flat_map(|from| (0..24_u8).map(move |to| (from, to))) {
        let mut time = TimeOfDay::at(from.into());
        time.skip_to(to.into());
        assert_eq!((time.day(), time.hour()), (u64::from(to < from), f32::from(to)));
    }
}

#[test]
fn uneven_frames_add_up_to_the_same_time_however_old_the_world_is() {
    let mut random = fastrand::Rng::with_seed(19);
    for day in [0, 1_000, 1_000_000_000] {
        let mut time = TimeOfDay::at(0.0).with_day_length(Duration::from_secs(random.u64(10..2000)));
        time.set_day(day);
        let mut played = Duration::ZERO;
        for _ in 0..10_000 {
            let frame = Duration::from_micros(random.u64(1..50_000));
            time.tick(frame);
            played += frame;
        }
        let days = (time.day() - day) as f64 + f64::from(time.hour()) / 24.0;
        assert!((days - played.div_duration_f64(time.day_length())).abs() < 1e-6, "{time:?} after {played:?}");
    }
}

#[test]
fn extreme_day_lengths_stand_still_or_saturate() {
    let mut still = TimeOfDay::at(9.0).with_day_length(Duration::ZERO);
    still.tick(SECOND);
    assert_eq!(still.hour(), 9.0);

    let mut racing = TimeOfDay::at(9.0).with_day_length(Duration::from_nanos(1));
    racing.set_day(u64::MAX);
    let last_day = racing.day();
    racing.tick(Duration::MAX);
    assert_eq!(racing.day(), last_day);
}

#[test]
fn the_clock_round_trips_through_ron_json_and_postcard() {
    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..50 {
        let mut time = fast(random.f32() * 24.0);
        time.tick(Duration::from_nanos(random.u64(..1 << 45)));
        if random.bool() {
            time.pause();
        }
        assert_eq!(ron::from_str::<TimeOfDay>(&ron::to_string(&time).unwrap()).unwrap(), time);
        assert_eq!(serde_json::from_str::<TimeOfDay>(&serde_json::to_string(&time).unwrap()).unwrap(), time);
        assert_eq!(postcard::from_bytes::<TimeOfDay>(&postcard::to_stdvec(&time).unwrap()).unwrap(), time);
    }
}

#[test]
fn the_plugin_follows_virtual_time_and_both_kinds_of_pause() {
    let mut game = Game::with(settings(16), flat(8), |app| {
        app.add_plugins(TimeOfDayPlugin::default()).insert_resource(TimeUpdateStrategy::ManualDuration(SECOND / 4));
    });
    // The first frame has no length.
    game.update();
    game.insert_resource(fast(23.0));
    let after_two_seconds = |game: &mut Game| {
        (0..8).for_each(|_| game.update());
        let time = game.world().resource::<TimeOfDay>();
        (time.day(), time.hour())
    };
    assert_eq!(after_two_seconds(&mut game), (1, 1.0));

    game.world_mut().resource_mut::<TimeOfDay>().pause();
    let last_change = game.world().resource_ref::<TimeOfDay>().last_changed();
    assert_eq!(after_two_seconds(&mut game), (1, 1.0));
    assert_eq!(game.world().resource_ref::<TimeOfDay>().last_changed(), last_change);

    game.world_mut().resource_mut::<TimeOfDay>().unpause();
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(after_two_seconds(&mut game), (1, 1.0));

    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    game.world_mut().resource_mut::<TimeOfDay>().set_day_length(12 * SECOND);
    assert_eq!(after_two_seconds(&mut game), (1, 5.0));
}
