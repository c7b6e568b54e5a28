//! Reads a stack of packs, step by step.

#[cfg(feature = "render")]
use super::contents::Images;
use super::{
    PackContents, PackProblem, ResourcePacks,
    blockstate::{Blockstate, Placement},
    files::Files,
    guesses::guess,
    library::Library,
    lineage::{Fault, MAX_DEPTH, Models},
    look::{Look, Workshop},
    model::ModelFile,
    name::{Kind, full_name, is_for_blocks},
    texture::{self, MAP_ENDINGS, Texture},
    vanilla,
    work::{Allowance, map_all},
};
use bevy::platform::collections::{HashMap, HashSet};
use std::{collections::BTreeMap, sync::Arc};

/// Of all images as they are decoded, and of all the frames that are made from them.
const MAX_TEXELS: u64 = 1 << 30;
/// Of one variant with all its choices, or of all the parts of a block.
const MAX_FACES: u64 = 1 << 16;

type Blockstates = Vec<(String, Blockstate<Placement>)>;

/// Each problem, with the blocks that it costs.
#[derive(Default)]
struct Problems(BTreeMap<PackProblem, Vec<String>>);

impl Problems {
    fn add(&mut self, problem: PackProblem, block: Option<&str>) {
        let blocks = self.0.entry(problem).or_default();
        if blocks.last().map(String::as_str) != block {
            blocks.extend(block.map(str::to_owned));
        }
    }
}

pub(super) fn load(packs: &ResourcePacks) -> PackContents {
    let (mut files, mut problems, mut unlisted) = (Files::default(), Problems::default(), Vec::new());
    for pack in &packs.packs {
        if let Err(problem) = files.stack(pack, &mut unlisted) {
            unlisted.push(problem);
        }
    }
    let mut blockstates = read_blockstates(&files, &mut problems);
    let models = read_models(&files, &blockstates);
    let mut textures = read_textures(&files, &models, packs.has_images);

    let unreadable = models.values().filter_map(|model| model.as_ref().err().cloned());
    let flawed = textures.iter_mut().flat_map(|(_, texture)| match texture {
        Ok(texture) => core::mem::take(&mut texture.problems),
        Err(problem) => vec![problem.clone()],
    });
    for problem in unlisted.into_iter().chain(unreadable).chain(flawed) {
        problems.add(problem, None);
    }

    #[cfg(feature = "render")]
    let images = take_images(&mut textures);
    let summaries = textures.into_iter().map(|(name, texture)| (name, texture.map(|texture| texture.summary)));
    let mut workshop = Workshop::new(models, summaries.collect(), packs.tints.clone());
    // The game's own files leave nothing to guess.
    if !files.has(Kind::Blockstate, "minecraft:air") {
        blockstates.extend(guess(&mut workshop, |block| files.has(Kind::Blockstate, block)));
    }
    let blocks = build_blocks(blockstates, &workshop, &files, &mut problems);
    PackContents {
        library: Arc::new(Library::new(blocks, workshop)),
        problems: problems.0.into_iter().map(|(problem, blocks)| PackProblem { blocks, ..problem }).collect(),
        #[cfg(feature = "render")]
        textures: images,
    }
}

fn read_blockstates(files: &Files, problems: &mut Problems) -> Blockstates {
    // Before 1.13, a blockstate named its models without their folder.
    let modernized = |placement: Placement| {
        if placement.model.contains('/') || files.has(Kind::Model, &placement.model) {
            return placement;
        }
        Placement { model: placement.model.replacen(':', ":block/", 1), ..placement }
    };
    let names = files.names(Kind::Blockstate);
    let read = map_all(&names, |name| files.read(Kind::Blockstate, name, Blockstate::parse));
    let mut blockstates = Vec::new();
    for (name, blockstate) in names.into_iter().zip(read) {
        match blockstate {
            Ok(blockstate) => blockstates.push((name.to_owned(), blockstate.map(modernized))),
            Err(problem) => problems.add(problem, Some(name)),
        }
    }
    blockstates
}

/// All models but those of items, and those too if a block needs them.
fn read_models(files: &Files, blockstates: &Blockstates) -> Models {
    let is_item = |name: &str| name.contains(":item/");
    let placed = blockstates.iter().flat_map(|(_, blockstate)| blockstate.models()).map(|placed| placed.model.as_str());
    let listed = files.names(Kind::Model).into_iter().filter(|name| !is_item(name));
    let mut wanted: Vec<String> = listed.chain(placed.filter(|name| is_item(name))).map(str::to_owned).collect();
    let mut models = Models::new();
    for _ in 0..MAX_DEPTH {
        wanted.retain(|name| files.has(Kind::Model, name) && !models.contains_key(name));
        wanted.sort_unstable();
        wanted.dedup();
        let read = map_all(&wanted, |name| files.read(Kind::Model, name, ModelFile::parse));
        let parents = read.iter().flatten().filter_map(|model| model.parent.as_deref());
        let next: Vec<String> = parents.filter(|name| is_item(name)).map(str::to_owned).collect();
        models.extend(core::mem::replace(&mut wanted, next).into_iter().zip(read));
    }
    models
}

/// Those in the `block` folders, and any other that a model names.
fn read_textures(files: &Files, models: &Models, with_images: bool) -> Vec<(String, Result<Texture, PackProblem>)> {
    let is_map = |name: &str| {
        MAP_ENDINGS.iter().any(|ending| name.strip_suffix(ending).is_some_and(|base| files.has(Kind::Texture, base)))
    };
    let mut named = HashSet::<String>::new();
    for model in models.values().flatten() {
        let slots = model.slots.iter().map(|(_, slot)| &slot.target);
        let faces = model.elements.iter().flat_map(|element| &element.faces).map(|face| &face.texture);
        let texts = slots.chain(faces).filter(|text| !text.starts_with('#'));
        named.extend(texts.filter_map(|text| full_name(text).ok()));
    }
    let mut names = files.names(Kind::Texture);
    names.retain(|name| named.contains(*name) || (is_for_blocks(name) && !is_map(name)));
    let texels = Allowance::new(MAX_TEXELS, "texels");
    map_all(&names, |name| ((*name).to_owned(), texture::read(files, name, &texels, with_images)))
}

#[cfg(feature = "render")]
fn take_images(textures: &mut [(String, Result<Texture, PackProblem>)]) -> Images {
    let mut images = Images::new();
    for (name, texture) in textures {
        images.extend(texture.as_mut().ok().and_then(|texture| Some((name.clone(), texture.images.take()?))));
    }
    for (built_in, replacement) in vanilla::FLUID_TEXTURES {
        if let Some(replacement) = images.get(replacement).cloned() {
            images.insert(built_in.to_owned(), replacement);
        }
    }
    images
}

/// Builds each placement once. A block is left out if any of its models cannot be built.
fn build_blocks(
    blockstates: Blockstates,
    workshop: &Workshop,
    files: &Files,
    problems: &mut Problems,
) -> HashMap<String, Blockstate<Arc<Look>>> {
    let (mut numbers, mut placements) = (HashMap::<Placement, usize>::new(), Vec::new());
    let mut number_of = |placement: Placement| {
        *numbers.entry(placement).or_insert_with_key(|placement| {
            placements.push(placement.clone());
            placements.len() - 1
        })
    };
    let numbered: Vec<(String, Blockstate<usize>)> =
        blockstates.into_iter().map(|(name, blockstate)| (name, blockstate.map(&mut number_of))).collect();
    let looks = map_all(&placements, |placement| match workshop.build(placement) {
        Ok(look) => Ok(Arc::new(look)),
        Err(Fault::Unreadable(problem)) => Err(problem),
        Err(Fault::Missing(kind, name)) => Err(files.missing(kind, &name)),
        Err(Fault::InModel(name, cause)) => Err(files.problem(Kind::Model, &name, cause)),
    });

    let mut blocks = HashMap::with_capacity(numbered.len());
    for (name, blockstate) in numbered {
        let faults: Vec<&PackProblem> = blockstate.models().filter_map(|&look| looks[look].as_ref().err()).collect();
        let is_guess = !files.has(Kind::Blockstate, &name);
        if !faults.is_empty() {
            // A model that no file places may be meant only as a parent.
            for problem in faults.into_iter().filter(|_| !is_guess) {
                problems.add(problem.clone(), Some(name.as_str()));
            }
            continue;
        }
        let block = blockstate.map(|look| looks[look].clone().expect("a block with a fault has been left out"));
        let faces = block.heaviest(|look| look.quads.len());
        if faces > MAX_FACES {
            let cause = format!("its models add up to more than the limit of {MAX_FACES} faces; simplify them");
            problems.add(files.problem(Kind::Blockstate, &name, cause), Some(name.as_str()));
        } else if faces > 0 || !(is_guess || vanilla::is_drawn_in_code(&name)) {
            blocks.insert(name, block);
        }
    }
    blocks
}
