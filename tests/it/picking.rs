//! Terrain under Bevy's picking, beside the backend for meshes.

use crate::support::{Game, flat, logged, settings};
use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    picking::{
        PickingSettings,
        backend::{
            HitData,
            ray::{RayId, RayMap},
        },
        hover::HoverMap,
        pointer::PointerId,
    },
    prelude::*,
};
use bevy_strata::{
    access::RayHit,
    block::BlockSet,
    picking::VoxelPickingPlugin,
    prelude::*,
    render::{BlockCracks, BlockOutline},
};
use std::f32::consts::FRAC_PI_2;

/// The top of the stone.
const GROUND: i32 = 8;
/// Off the middle of the mesh, where its triangles meet.
const EYE: Vec3 = Vec3::new(4.25, 20.0, 4.5);

/// A camera over flat ground, with a mesh buried under it.
struct Table {
    game: Game,
    world: Entity,
    camera: Entity,
    mesh: Entity,
}

impl Table {
    fn new() -> Self {
        Self::with(|app| _ = app.add_plugins(VoxelPickingPlugin::default()))
    }

    fn with(setup: impl FnOnce(&mut App)) -> Self {
        let mut game = Game::with(settings(16), flat(GROUND), |app| {
            app.add_plugins((PickingPlugin, InteractionPlugin, MeshPickingPlugin))
                .init_resource::<Assets<Mesh>>()
                // There is no window, so the tests make the rays, and no mesh is ever in view.
                .insert_resource(PickingSettings { is_input_enabled: false, ..default() })
                .insert_resource(MeshPickingSettings { ray_cast_visibility: RayCastVisibility::Any, ..default() });
            setup(app);
        });
        let ecs = game.world_mut();
        ecs.spawn(PointerId::Mouse);
        let camera = ecs.spawn(Camera3d::default()).id();
        let cube = ecs.resource_mut::<Assets<Mesh>>().add(Cuboid::from_length(1.0));
        let bounds = Aabb::from_min_max(Vec3::splat(-0.5), Vec3::splat(0.5));
        let mesh = ecs.spawn((Mesh3d(cube), bounds, Visibility::default(), Transform::from_xyz(4.5, 2.5, 4.5))).id();
        game.hold(BlockBox::new((0, 0, 0), (15, 15, 15)));
        let world = game.world_entity();
        let mut table = Self { game, world, camera, mesh };
        table.point(EYE, Vec3::NEG_Y);
        table
    }

    fn point(&mut self, from: Vec3, direction: Vec3) {
        let (id, ray) = (RayId::new(self.camera, PointerId::Mouse), Ray3d::new(from, Dir3::new(direction).unwrap()));
        self.game.world_mut().resource_mut::<RayMap>().map.insert(id, ray);
    }

    fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.game.world_mut().entity_mut(entity).insert(bundle);
    }

    /// What is hovered, nearest first.
    fn picks(&mut self) -> Vec<(Entity, HitData)> {
        // Transforms are propagated after picking, so a move shows in the second frame.
        self.game.update();
        self.game.update();
        let hovered = &self.game.world().resource::<HoverMap>().0[&PointerId::Mouse];
        let mut picks: Vec<_> = hovered.iter().map(|(&entity, hit)| (entity, hit.clone())).collect();
        picks.sort_by(|a, b| a.1.depth.total_cmp(&b.1.depth));
        picks
    }

    fn hovered(&mut self) -> Vec<Entity> {
        self.picks().into_iter().map(|(entity, _)| entity).collect()
    }

    #[track_caller]
    fn assert_picks_block(&mut self, pos: BlockPos, depth: f32, point: Vec3, normal: Vec3) {
        let picks = self.picks();
        let [(entity, hit)] = &picks[..] else { panic!("expected one pick: {picks:?}") };
        assert_eq!((*entity, hit.camera), (self.world, self.camera));
        let block = hit.extra_as::<RayHit>().unwrap();
        assert_eq!((block.pos, block.block, block.face), (pos, self.game.block("stone"), Some(Face::PosY)));
        assert!((hit.depth - depth).abs() < 0.01, "{hit:?} is not at depth {depth}");
        assert!(hit.position.unwrap().abs_diff_eq(point, 0.01), "{hit:?} is not at {point}");
        assert!(hit.normal.unwrap().abs_diff_eq(normal, 0.001), "{hit:?} does not face {normal}");
    }
}

#[test]
fn without_the_plugin_picks_pass_through_terrain() {
    let mut table = Table::with(|_| {});
    assert_eq!(table.hovered(), [table.mesh]);
}

#[test]
fn terrain_hides_the_meshes_behind_it_and_names_its_block() {
    let mut table = Table::new();
    table.assert_picks_block(BlockPos::new(4, GROUND - 1, 4), 12.0, EYE.with_y(8.0), Vec3::Y);

    table.game.fill(BlockBox::new((4, 2, 4), (4, GROUND - 1, 4)), "water");
    assert_eq!(table.hovered(), [table.mesh], "a mesh at the bottom of a well");
    table.game.place((4, GROUND, 4), "glass");
    assert_eq!(table.hovered(), [table.world], "a lid on the well");
    table.game.teleport(table.mesh, vec3(4.5, 12.0, 4.5));
    assert_eq!(table.hovered(), [table.mesh], "a mesh in front of the terrain");
}

#[test]
fn an_invisible_wall_and_a_plant_around_the_camera_hide_nothing() {
    let mut table = Table::new();
    let wall = BlockSet::from_ron(r#"(blocks: [(name: "wall", model: "invisible")])"#).unwrap();
    table.game.world().resource::<BlockRegistry>().define(wall).unwrap();
    table.game.place((4, 15, 4), "wall");
    table.game.place((4, 20, 4), "tall_grass");
    table.assert_picks_block(BlockPos::new(4, GROUND - 1, 4), 12.0, EYE.with_y(8.0), Vec3::Y);

    table.game.place((4, 12, 4), "tall_grass");
    let picked = table.picks()[0].1.extra_as::<RayHit>().unwrap().pos;
    assert_eq!(picked, BlockPos::new(4, 12, 4), "a plant further off is picked");
}

#[test]
fn outlines_and_cracks_let_the_pointer_through() {
    let marks: [fn(&mut Table); 2] =
        [|table| table.insert(table.mesh, BlockOutline::default()), |table| table.insert(table.mesh, BlockCracks(0.5))];
    for mark in marks {
        let mut table = Table::new();
        table.game.teleport(table.mesh, vec3(4.5, 12.0, 4.5));
        assert_eq!(table.hovered(), [table.mesh]);
        mark(&mut table);
        assert_eq!(table.hovered(), [table.world]);
    }
}

#[test]
fn pickable_decides_whether_a_world_is_hovered_and_whether_it_blocks() {
    let mut table = Table::new();
    let (world, mesh) = (table.world, table.mesh);
    for (is_hoverable, should_block_lower, expected) in
        [(true, true, vec![world]), (true, false, vec![world, mesh]), (false, true, vec![]), (false, false, vec![mesh])]
    {
        let pickable = Pickable { is_hoverable, should_block_lower };
        table.insert(world, pickable);
        assert_eq!(table.hovered(), expected, "{pickable:?}");
    }
}

#[test]
fn a_world_that_the_camera_does_not_draw_is_not_picked() {
    let mut table = Table::new();
    let (world, camera, mesh) = (table.world, table.camera, table.mesh);
    table.insert(world, RenderLayers::layer(1));
    assert_eq!(table.hovered(), [mesh], "on another layer");
    table.insert(camera, RenderLayers::from_layers(&[0, 1]));
    assert_eq!(table.hovered(), [world], "on a shared layer");
    table.insert(world, InheritedVisibility::HIDDEN);
    assert_eq!(table.hovered(), [mesh], "hidden");
    table.insert(world, InheritedVisibility::VISIBLE);
    assert_eq!(table.hovered(), [world], "shown");
    table.game.world_mut().entity_mut(camera).remove::<Camera3d>();
    assert_eq!(table.hovered(), [mesh], "under a camera that draws no 3D");
}

#[test]
fn a_ray_from_outside_the_loaded_land_reaches_it() {
    let mut table = Table::new();
    let (target, offset) = (vec3(10.5, 8.0, 10.5), vec3(-300.0, 60.0, 170.0));
    table.point(target + offset, -offset);
    table.assert_picks_block(BlockPos::new(10, GROUND - 1, 10), offset.length(), target, Vec3::Y);
    for direction in [Vec3::NEG_X, Vec3::NEG_Y] {
        table.point(target + offset, direction);
        assert!(table.hovered().is_empty(), "there is nothing along {direction}");
    }
}

#[test]
fn picks_of_a_turned_and_scaled_world_are_in_global_space() {
    let mut table = Table::new();
    let placement = Transform::from_xyz(100.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_z(FRAC_PI_2))
        .with_scale(Vec3::splat(2.0));
    table.insert(table.world, placement);
    let target = placement.transform_point(vec3(10.5, 8.0, 10.5));
    table.point(target - Vec3::X * 6.0, Vec3::X);
    table.assert_picks_block(BlockPos::new(10, GROUND - 1, 10), 6.0, target, Vec3::NEG_X);
}

#[test]
fn an_app_without_picking_is_told_so() {
    let mut game = Game::with(settings(16), flat(GROUND), |app| _ = app.add_plugins(VoxelPickingPlugin::default()));
    game.update();
    assert_eq!(logged("VoxelPickingPlugin has no effect: add DefaultPlugins").len(), 1);
}
