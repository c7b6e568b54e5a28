//! Finds where the scene graph of a `.vox` file puts each model.

use super::chunks::{Model, Node, VoxFile};
use crate::prefab::{
    PrefabError,
    files::{Parsed, damaged},
};
use bevy::math::I64Vec3;

const MAX_DEPTH: usize = 256;
/// A node can have several parents, so a small file can describe a vast tree.
const MAX_VISITS: usize = 1 << 18;
const MAX_VOXELS: usize = 1 << 25;
const TOO_LARGE: PrefabError = PrefabError::TooLarge("a .vox scene may place 262,144 nodes and 33,554,432 voxels");

/// A rotation, which may mirror, and then a translation.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    rows: [I64Vec3; 3],
    translation: I64Vec3,
}

impl Pose {
    const IDENTITY: Self = Self { rows: I64Vec3::AXES, translation: I64Vec3::ZERO };

    /// From a frame's `_r` and `_t`.
    pub fn parse(rotation: Option<&str>, translation: Option<&str>) -> Parsed<Self> {
        let mut pose = Self::IDENTITY;
        if let Some(text) = rotation {
            pose.rows =
                parse_rows(text).ok_or_else(|| damaged(format!("`_r` is \"{text:.40}\", which is no rotation")))?;
        }
        if let Some(text) = translation {
            let wrong = || damaged(format!("`_t` is \"{text:.40}\", but must be three whole numbers"));
            pose.translation = parse_vector(text).ok_or_else(wrong)?;
        }
        Ok(pose)
    }

    fn rotate(self, vector: I64Vec3) -> I64Vec3 {
        I64Vec3::from_array(self.rows.map(|row| row.dot(vector)))
    }

    /// The pose of a child that has `inner` within this one.
    fn of_child(self, inner: Self) -> Self {
        let [x, y, z] = inner.rows;
        let rows = self.rows.map(|row| x * row.x + y * row.y + z * row.z);
        Self { rows, translation: self.translation + self.rotate(inner.translation) }
    }
}

/// Two pairs of bits give the column of the 1 in the first two rows, and the next three bits negate the rows.
fn parse_rows(text: &str) -> Option<[I64Vec3; 3]> {
    let code = usize::from(text.trim().parse::<u8>().ok()?);
    let (first, second) = (code & 3, (code >> 2) & 3);
    if first == second || first == 3 || second == 3 {
        return None;
    }
    let columns = [first, second, 3 - first - second];
    let is_negated = |row: usize| code & (16 << row) != 0;
    Some([0, 1, 2].map(|row| if is_negated(row) { -I64Vec3::AXES[columns[row]] } else { I64Vec3::AXES[columns[row]] }))
}

fn parse_vector(text: &str) -> Option<I64Vec3> {
    let numbers = text.split_whitespace().take(4).map(|word| word.parse::<i32>().ok().map(i64::from));
    Some(I64Vec3::from_array(numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?))
}

/// A model in its place.
pub(super) struct Instance<'a> {
    model: Model<'a>,
    pose: Pose,
}

impl Instance<'_> {
    /// Each voxel's cell, with y up, and its colour index less one.
    pub fn voxels(&self) -> impl Iterator<Item = (I64Vec3, u8)> {
        let pivot = self.model.size / 2;
        self.model.voxels.iter().filter_map(move |&[x, y, z, color]| {
            // The centre is what turns. Doubling it keeps it whole.
            let doubled_center = (I64Vec3::new(x.into(), y.into(), z.into()) - pivot) * 2 + 1;
            let cell = self.pose.rotate(doubled_center).div_euclid(I64Vec3::splat(2)) + self.pose.translation;
            // The file has z up. Swapping two axes would mirror it.
            Some((I64Vec3::new(cell.x, cell.z, -1 - cell.y), color.checked_sub(1)?))
        })
    }
}

/// In the order in which they are drawn over each other.
pub(super) fn visible_instances<'a>(file: &VoxFile<'a>) -> Parsed<Vec<Instance<'a>>> {
    let mut walk = SceneWalk { file, instances: Vec::new(), visits: 0, voxels: 0 };
    if file.nodes.is_empty() {
        walk.place(0, Pose::IDENTITY)?;
    } else {
        walk.visit(0, Pose::IDENTITY, 0)?;
    }
    Ok(walk.instances)
}

struct SceneWalk<'f, 'a> {
    file: &'f VoxFile<'a>,
    instances: Vec<Instance<'a>>,
    visits: usize,
    voxels: usize,
}

impl SceneWalk<'_, '_> {
    fn visit(&mut self, id: i32, pose: Pose, depth: usize) -> Parsed<()> {
        self.visits += 1;
        if depth > MAX_DEPTH {
            return Err(damaged(format!("its scene has a loop, or is more than {MAX_DEPTH} nodes deep")));
        } else if self.visits > MAX_VISITS {
            return Err(TOO_LARGE);
        }
        let file = self.file;
        match file.nodes.get(&id).ok_or_else(|| damaged(format!("its scene lacks node {id}")))? {
            Node::Transform { layer, is_hidden, .. } if *is_hidden || file.hidden_layers.contains(layer) => Ok(()),
            Node::Transform { child, pose: inner, .. } => self.visit(*child, pose.of_child(*inner), depth + 1),
            Node::Group(children) => children.iter().try_for_each(|&child| self.visit(child, pose, depth + 1)),
            Node::Shape(model) => model.map_or(Ok(()), |model| self.place(model, pose)),
        }
    }

    fn place(&mut self, number: i32, pose: Pose) -> Parsed<()> {
        let model = usize::try_from(number).ok().and_then(|index| self.file.models.get(index)).copied();
        let model = model.ok_or_else(|| damaged(format!("it lacks model {number}")))?;
        self.voxels += model.voxels.len();
        if self.voxels > MAX_VOXELS {
            return Err(TOO_LARGE);
        }
        self.instances.push(Instance { model, pose });
        Ok(())
    }
}
