//! What `perceive` writes.

use super::{Folder, Table, sheet, write_npy};
use crate::Error;
use crate::perception::{Images, Looks};
use std::path::Path;

/// Writes all that `looks` holds. The first camera's files go in the folder itself, further ones' in `1/`, `2/` and so on.
pub fn write_views(mut folder: Folder, looks: &Looks) -> Result<(), Error> {
    let nothing = [Images::default()];
    for (number, images) in if looks.is_empty() { &nothing } else { looks.batches() }.iter().enumerate() {
        let subfolder = if number == 0 { String::new() } else { number.to_string() };
        write_arrays(&mut folder, Path::new(&subfolder), images)?;
        write_lists(&mut folder, Path::new(&subfolder), looks, images.eyes())?;
        folder.write_png(Path::new(&subfolder).join("sheet.png"), &sheet::draw(looks, images.eyes()))?;
    }
    folder.commit()
}

fn write_arrays(folder: &mut Folder, within: &Path, images: &Images) -> Result<(), Error> {
    let shape = [images.eyes().len(), images.camera().height as usize, images.camera().width as usize];
    let with = |channels: usize| [&shape[..], &[channels]].concat();
    macro_rules! write {
        ($name:literal, $shape:expr, $values:expr) => {
            if !$values.is_empty() || shape[0] == 0 {
                write_npy(folder, within.join($name), &$shape, $values)?;
            }
        };
    }
    write!("color.npy", with(3), images.color().as_flattened());
    write!("depth.npy", shape, images.depth());
    write!("id.npy", shape, images.id());
    write!("saliency.npy", shape, images.saliency());
    write!("normals.npy", with(3), images.normals().as_flattened());
    write!("motion.npy", with(2), images.motion().as_flattened());
    Ok(())
}

fn write_lists(folder: &mut Folder, within: &Path, looks: &Looks, eyes: &[usize]) -> Result<(), Error> {
    let header = "eye,rank,id,salience,pixels,left,top,right,bottom,distance,x,y,z";
    let mut sightings = Table::start(folder, within.join("sightings.csv"), header)?;
    let mut visible = Table::start(folder, within.join("visible.csv"), "eye,id,pixels")?;
    let mut targets = Table::start(folder, within.join("targets.csv"), "eye,id,pixels,unoccluded,salience,rank")?;
    for (eye, look) in eyes.iter().map(|eye| (eye, looks.eye(*eye))) {
        for (rank, seen) in (1..).zip(look.sightings()) {
            sightings.row((
                eye,
                rank,
                seen.id,
                seen.salience,
                seen.pixels,
                seen.bounds,
                seen.distance,
                seen.position,
            ))?;
        }
        look.visible().iter().try_for_each(|body| visible.row((eye, body.id, body.pixels)))?;
        look.targets()
            .iter()
            .try_for_each(|it| targets.row((eye, it.id, it.pixels, it.unoccluded, it.salience, it.rank)))?;
    }
    [sightings, visible, targets].into_iter().try_for_each(Table::finish)
}
