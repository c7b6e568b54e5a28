//! Copying, breaking and writing out the entities of blocks.

use crate::support::{Log, Purse, SPOT, at_home, block, coins_at, default_world, edit, home, place_chest, put, read, reg, state_at, take};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    access::{AreaCopy, BeforeBlockEntityEdit, BlockEntityBroken, BlockEntityData},
    journal::{BlockEntityEvent, Cause, EditId},
    prelude::*,
    store::{ComponentError, ComponentText, component_text},
};

pub fn copies() {
    let mut app = at_home();
    let (original, chest) = (place_chest(&mut app, SPOT, 12), block(&app, "chest"));
    assert_eq!(read(&mut app, |v| v.block_entities_in(home())), Ok(vec![(SPOT, original)]));

    let area = BlockBox::new(SPOT, SPOT + IVec3::X);
    let mut voxels = SystemState::<Voxels>::new(app.world_mut());
    let copy: AreaCopy = AreaCopy::of(app.world(), &voxels.get(app.world()).unwrap(), area).unwrap();
    let data: BlockEntityData = BlockEntityData::of(app.world(), original).unwrap();
    assert_eq!((copy.area(), copy.blocks().block(SPOT)), (area, Ok(chest)));
    assert_eq!(copy.entities().collect::<Vec<_>>(), [(SPOT, &data)]);
    assert!(data.bytes() > 0 && data.transform() == Transform::IDENTITY);
    assert!(data.components().any(|(path, _): (&str, &str)| path == Purse::type_path()));

    edit(&mut app, |v| {
        assert_eq!(v.paste_copy(&copy, (10, 9, 0)), Ok(2));
        assert_eq!(v.paste_copy_where(&copy, (10, 9, 5), |block| block != Block::AIR), Ok(1));
    });
    assert_eq!([0, 5].map(|z| coins_at(&mut app, (10, 9, z))), [Some(12); 2]);
    assert_eq!([0, 5].map(|z| state_at(&mut app, (11, 9, z))), ["air", "grass"]);

    let written = BlockEntityData::new([(Purse::type_path().to_owned(), "(coins: 5)".to_owned())]);
    let raised = written.with_transform(Transform::from_xyz(0.0, 0.25, 0.0));
    let new: Entity = edit(&mut app, |v| v.attach_copy(SPOT, &raised).unwrap());
    assert!(coins_at(&mut app, SPOT) == Some(5) && app.world().get_entity(original).is_err());
    assert_eq!(app.world().get::<Transform>(new).unwrap().translation, SPOT.center() + Vec3::Y * 0.25);

    assert_eq!(edit(&mut app, |v| (v.detach(SPOT), v.detach(SPOT))), (Ok(true), Ok(false)));
    assert!(coins_at(&mut app, SPOT).is_none() && state_at(&mut app, SPOT) == "chest");
}

pub fn events() {
    let mut app = at_home();
    let before = Log::<(Entity, Block, BlockEntityEvent, u32, EditId)>::default();
    let broken = Log::<(Entity, Entity, BlockPos, Block, Cause, u32)>::default();
    let (before_sink, broken_sink) = (before.clone(), broken.clone());
    app.add_observer(move |e: On<BeforeBlockEntityEdit>, purses: Query<&Purse>| {
        before_sink.lock().unwrap().push((e.entity, e.block, e.kind, purses.get(e.entity).unwrap().coins, e.edit));
    });
    app.add_observer(move |e: On<BlockEntityBroken>, purses: Query<&Purse>| {
        broken_sink.lock().unwrap().push((e.entity, e.world, e.pos, e.block, e.cause, purses.get(e.entity).unwrap().coins));
    });
    let (entity, world, chest) = (place_chest(&mut app, SPOT, 1), default_world(&mut app), block(&app, "chest"));
    edit(&mut app, |v| v.attach(SPOT, Purse { coins: 2 }).unwrap());
    put(&mut app, SPOT, "air");

    let before = take(&before);
    let seen: Vec<_> = before.iter().map(|e| (e.0, e.1, e.2, e.3)).collect();
    assert_eq!(seen, [(entity, chest, BlockEntityEvent::Edited, 1), (entity, chest, BlockEntityEvent::Broken, 2)]);
    assert!(before[0].4 < before[1].4);
    assert_eq!(take(&broken), [(entity, world, SPOT, chest, Cause::Game, 2)]);
}

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
struct Frame {
    shows: Block,
}

pub fn as_text() {
    let mut app = at_home();
    app.register_type::<Frame>();
    let frame = Frame { shows: block(&app, "log[axis=x]") };
    let text: Result<String, ComponentError> = component_text(&frame, &reg(&app));
    let text = text.unwrap();
    assert!(text.contains("log[axis=x]"));

    let converter = ComponentText::from_world(app.world_mut());
    assert_eq!(converter.read::<Frame>(&text).unwrap(), frame);
    assert_eq!(converter.read::<Frame>(&converter.write(&frame).unwrap()).unwrap(), frame);
    assert!(converter.read::<Frame>("(shows: ").is_err());
}
