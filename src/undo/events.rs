//! What a history tells the game.

use bevy::prelude::*;

/// Triggered on the entity of an [`UndoHistory`](super::UndoHistory) once a step is wholly undone or redone.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct StepReplayed {
    /// The entity with the history.
    pub entity: Entity,
    /// The step's name.
    pub name: String,
    /// Which of the two it was.
    pub direction: StepDirection,
    /// The blocks that were left as they are, under [`Conflicts::Keep`](super::Conflicts::Keep).
    pub kept_blocks: usize,
    /// The columns that were left out, because they failed to load.
    pub damaged_columns: usize,
}

/// The two ways through a history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub enum StepDirection {
    /// Back.
    Undo,
    /// Forward.
    Redo,
}

/// Triggered on the entity of an [`UndoHistory`](super::UndoHistory) that cannot keep a step.
///
/// The world is not affected. The steps that lay beyond it go too, so that a history never has a hole.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct StepDropped {
    /// The entity with the history.
    pub entity: Entity,
    /// The step's name.
    pub name: String,
    /// Why it went.
    pub reason: DropReason,
}

/// Why a history cannot keep a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, thiserror::Error)]
#[non_exhaustive]
pub enum DropReason {
    /// It alone takes more memory than the history may.
    #[error("it takes more memory than the whole history may; raise that with UndoHistory::with_max_bytes")]
    TooLarge,
    /// It was open while its history was on no entity, and missed some of the journal.
    #[error("it missed some of the journal; keep the UndoHistory on an entity while a step is open")]
    Lagged,
}
