//! Backups of a running world, and what a menu does with save files.

use crate::support::{SPOT, app_with, default_world, flat, listen, load, put, save_now, small, state_at, store_of, take, wait_for};
use bevy_strata::{
    coords::ColumnPos,
    prelude::*,
    save::{SaveErrorKind, SaveFile, SaveInfo},
    store::{CopyFailed, StoreError, StoreKey, WorldCopied},
};
use std::{fs, path::Path, time::SystemTime};

fn saved_state(path: &Path) -> String {
    let mut app = app_with(small(), (flat(), WorldStore::open_existing(path).unwrap()));
    load(&mut app, SPOT.into());
    state_at(&mut app, SPOT)
}

pub fn backups_and_menus() {
    let dir = tempfile::tempdir().unwrap();
    let [first, backup, second, spare, notes] =
        ["first.strata", "backup.strata", "second.strata", "spare.strata", "notes.txt"].map(|name| dir.path().join(name));
    assert!(matches!(WorldStore::open_existing(&first).err().unwrap().kind, SaveErrorKind::NotFound) && !first.exists());

    let mut app = app_with(small().with_seed(5), (flat(), WorldStore::open(&first).unwrap().with_autosave(None)));
    let copied = listen(&mut app, |m: &WorldCopied| m.clone());
    let failed = listen(&mut app, |m: &CopyFailed| (m.world, m.path.clone(), StoreError::to_string(&m.error)));
    load(&mut app, SPOT.into());
    let world = default_world(&mut app);
    put(&mut app, SPOT, "bricks");
    store_of(&mut app).set_data("menu/title", "Home").unwrap();

    store_of(&mut app).back_up_to(&backup);
    let copy = wait_for(&mut app, |_| take(&copied).pop());
    assert_eq!((copy.world, &copy.path), (world, &backup));
    let (columns, others): (Vec<ColumnPos>, Vec<StoreKey>) = (copy.damaged, copy.damaged_data);
    assert!(columns.is_empty() && others.is_empty());

    fs::write(&notes, [b'x'; 4096]).unwrap();
    store_of(&mut app).back_up_to(&notes);
    let failure = wait_for(&mut app, |_| take(&failed).pop());
    assert!(failure.0 == world && failure.1 == notes && fs::read(&notes).unwrap() == [b'x'; 4096]);

    store_of(&mut app).save_as(&second);
    assert_eq!(wait_for(&mut app, |_| take(&copied).pop()).path, second);
    put(&mut app, SPOT, "planks");
    store_of(&mut app).set_data("menu/title", "Moved").unwrap();
    save_now(&mut app);

    let info: SaveInfo = SaveFile::peek(&second).unwrap();
    assert_eq!((&info.path, info.seed, info.terrain.as_deref(), info.columns), (&second, Some(5_u64), Some("game:flat"), 1_usize));
    assert!(info.bytes > 0_u64 && info.version >= 2_u32);
    let _: Option<SystemTime> = info.modified;
    assert_eq!(info.data_keys("menu/"), ["menu/title"]);
    let title = |info: &SaveInfo| info.data::<String>("menu/title").unwrap().unwrap();
    let mut titles: Vec<String> = SaveFile::list(dir.path()).unwrap().into_iter().map(|save| title(&save.unwrap())).collect();
    titles.sort();
    assert_eq!(titles, ["Home", "Home", "Moved"]);

    SaveFile::open_existing(&backup).unwrap().back_up_to(&spare).unwrap();
    assert_eq!(saved_state(&spare), "bricks");
}
