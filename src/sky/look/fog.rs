//! Fits each camera's fog and far plane to its view.

use super::{FOG_END, Showing, Sky, SkyView};
use crate::schedule::VoxelUpdate;
use bevy::{prelude::*, render::view::ColorGrading};

/// As a share of a view's reach: just behind the dome.
const FAR_PLANE: f32 = 1.05;

/// Sets the `DistanceFog`, far plane and saturation of each camera with a [`SkyView`], and undoes that when it goes.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SkyFogPlugin;

impl Plugin for SkyFogPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(VoxelUpdate, (take_over, fit_fog, fit_far_plane, hand_back).chain().in_set(Showing::Fog));
    }
}

/// What a camera had before it got the sky.
#[derive(Component)]
struct Original {
    far: f32,
    saturation: f32,
}

fn take_over(
    mut cameras: Query<(Entity, &Projection, Option<&mut ColorGrading>), (With<SkyView>, Without<Original>)>,
    sky: Res<Sky>,
    mut commands: Commands,
) {
    for (camera, projection, grading) in &mut cameras {
        let mut original = Original { far: projection.far(), saturation: 1.0 };
        // Cameras have no grading in an app without a renderer.
        if let Some(mut grading) = grading {
            original.saturation = grading.global.post_saturation;
            grading.global.post_saturation *= sky.saturation;
        }
        commands.entity(camera).try_insert(original);
    }
}

fn fit_fog(cameras: Query<(Entity, &SkyView), Changed<SkyView>>, mut commands: Commands) {
    for (camera, view) in &cameras {
        let falloff = FogFalloff::Linear { start: view.reach * view.clear_share, end: view.reach * FOG_END };
        commands.entity(camera).try_insert(DistanceFog { color: view.fog_color.into(), falloff, ..default() });
    }
}

fn fit_far_plane(mut cameras: Query<(&SkyView, &mut Projection)>) {
    for (view, projection) in &mut cameras {
        set_far_plane(projection, view.reach * FAR_PLANE);
    }
}

fn hand_back(
    mut cameras: Query<
        (Entity, &Original, &mut Projection, Option<&mut ColorGrading>, Option<Ref<DistanceFog>>),
        Without<SkyView>,
    >,
    mut commands: Commands,
) {
    for (camera, original, projection, grading, fog) in &mut cameras {
        set_far_plane(projection, original.far);
        if let Some(mut grading) = grading {
            grading.global.post_saturation = original.saturation;
        }
        let mut camera = commands.entity(camera);
        camera.try_remove::<Original>();
        // A fog that came along with `NoSky` is the game's own.
        if fog.is_some_and(|fog| !fog.is_changed()) {
            camera.try_remove::<DistanceFog>();
        }
    }
}

/// Leaves a projection that is already right unchanged, so that Bevy does not compute it again.
fn set_far_plane(mut projection: Mut<Projection>, far: f32) {
    if let Projection::Perspective(perspective) = projection.bypass_change_detection()
        && perspective.far != far
    {
        perspective.far = far;
        projection.set_changed();
    }
}
