//! The row of icons at the bottom of the screen.

use crate::{
    Step,
    building::{HOTBAR, Selected},
    hud::SHADE,
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, render::BlockIcons};

const ICON_PIXELS: f32 = 48.0;

/// Shows this entry of [`HOTBAR`].
#[derive(Component)]
struct Slot(usize);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, show_selection.in_set(Step::Show));
}

fn spawn(mut icons: ResMut<BlockIcons>, registry: Res<BlockRegistry>, mut commands: Commands) -> Result {
    let row = Node {
        position_type: PositionType::Absolute,
        bottom: px(8),
        width: percent(100),
        column_gap: px(4),
        justify_content: JustifyContent::Center,
        ..default()
    };
    let row = commands.spawn(row).id();
    for (index, (_, name)) in HOTBAR.iter().enumerate() {
        let icon = (
            ImageNode::new(icons.get(registry.get(name)?)),
            Node { width: px(ICON_PIXELS), height: px(ICON_PIXELS), ..default() },
        );
        let key = (
            Text::new(((index + 1) % 10).to_string()),
            TextFont { font_size: FontSize::Px(12.0), ..default() },
            Node { position_type: PositionType::Absolute, left: px(3), top: px(1), ..default() },
        );
        let frame = Node { padding: px(4).all(), border: px(2).all(), ..default() };
        commands.spawn((Slot(index), frame, BackgroundColor(SHADE), ChildOf(row), children![icon, key]));
    }
    Ok(())
}

fn show_selection(mut slots: Query<(&Slot, &mut BorderColor)>, selected: Res<Selected>) {
    for (slot, mut border) in &mut slots {
        border.set_if_neq(BorderColor::all(if slot.0 == selected.0 { Color::WHITE } else { Color::NONE }));
    }
}
